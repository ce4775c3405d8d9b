// Kernel objects, their arguments, and what can be asked of them.

#include "api/opencl/Kernel.h"
#include "support/Rounding.h"

#include <algorithm>
#include <cstring>

using namespace heddle;
using namespace heddle::opencl::api;
using opencl::Argument;

namespace {

cl_kernel_arg_address_qualifier addressQualifierOf(const Argument &argument) {
  switch (argument.kind) {
  case Argument::Kind::Global:
  case Argument::Kind::Image:
  case Argument::Kind::Pipe:
    return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case Argument::Kind::Constant:
    return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case Argument::Kind::Local:
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default:
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifierOf(const Argument &argument) {
  constexpr std::array<cl_kernel_arg_access_qualifier, 4> qualifiers{
      CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
      CL_KERNEL_ARG_ACCESS_READ_WRITE};
  return qualifiers.at(static_cast<std::size_t>(argument.access));
}

cl_kernel_arg_type_qualifier typeQualifierOf(const Argument &argument) {
  const bool isConst = argument.isConst || argument.kind == Argument::Kind::Constant;
  return (isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (argument.kind == Argument::Kind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

/// The devices are alike, so none need be named.
std::shared_ptr<Kernel> kernelOn(cl_kernel handle, cl_device_id device) {
  auto kernel = unwrap<Kernel>(handle);
  if (device != nullptr)
    kernel->context->requireOwn(device);
  return kernel;
}

std::vector<size_t> sizesOf(const void *input, size_t bytes, size_t most) {
  require(input != nullptr && bytes != 0 && bytes % sizeof(size_t) == 0 &&
              bytes <= most * sizeof(size_t),
          CL_INVALID_VALUE, "the input has to be from 1 to {} values of size_t", most);
  std::vector<size_t> sizes(bytes / sizeof(size_t));
  std::memcpy(sizes.data(), input, bytes);
  return sizes;
}

size_t productOf(const auto &sizes) {
  size_t product = 1;
  for (const size_t size : sizes)
    product *= size;
  return product;
}

/// A work-group of `count` sub-groups in `dimensions`, or zeros if there is none.
std::vector<size_t> groupWith(const Kernel &kernel, size_t count, size_t width, size_t dimensions) {
  std::vector<size_t> group(dimensions, 1);
  const auto &required = kernel.facts.requiredGroupSize;
  if (required[0] != 0)
    group.assign(required.begin(), required.begin() + dimensions);
  else
    group[0] = std::min(count, kernel.maxGroupSize()) * width;
  const size_t items = productOf(group);
  if (count == 0 || items > kernel.maxGroupSize() || divideUp(items, width) != count ||
      (required[0] != 0 && items != productOf(required)))
    group.assign(dimensions, 0);
  return group;
}

} // namespace

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *error) {
  return entry(error, [&] {
    const auto program = unwrap<Program>(handle);
    const auto build = program->attach();
    require(name != nullptr, CL_INVALID_VALUE, "the name is null");
    const auto &kernels = build->loaded->kernels;
    const auto found = std::ranges::find(kernels, std::string_view(name), &opencl::Kernel::name);
    require(found != kernels.end(), CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'", name);
    return std::make_shared<Kernel>(program, build, *found)->publish();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel *kernels,
                                cl_uint *count) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    const auto build = program->attach();
    const auto &all = build->loaded->kernels;
    require(kernels == nullptr || room >= all.size(), CL_INVALID_VALUE,
            "the program has {} kernels, and there is room for {}", all.size(), room);
    for (size_t index = 0; kernels != nullptr && index < all.size(); ++index)
      kernels[index] = std::make_shared<Kernel>(program, build, all[index])->publish();
    if (count != nullptr)
      *count = all.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *error) {
  return entry(error, [&] { return unwrap<Kernel>(kernel)->clone()->publish(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainEntry<Kernel>(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return releaseEntry<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return entry([&] { unwrap<Kernel>(kernel)->setArgument(index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *address) {
  return entry([&] { unwrap<Kernel>(kernel)->setAddress(index, address); });
}

/// Kernels reach all memory, whatever they are told.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  return entry([&] {
    unwrap<Kernel>(kernel);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      require(size % sizeof(void *) == 0 && (value != nullptr || size == 0), CL_INVALID_VALUE,
              "the value is no list of addresses");
    else if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
      require(size == sizeof(cl_bool) && value != nullptr, CL_INVALID_VALUE,
              "the value is no cl_bool");
    else
      refuse(CL_INVALID_VALUE, "{:#x} is nothing that a kernel can be told", name);
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t room, void *value,
                       size_t *size) {
  return entry([&] {
    const auto kernel = unwrap<Kernel>(handle);
    const Answer answer(room, value, size);
    switch (query) {
    case CL_KERNEL_FUNCTION_NAME:
      return answer.text(kernel->facts.name);
    case CL_KERNEL_NUM_ARGS:
      return answer.value<cl_uint>(kernel->facts.arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return answer.value<cl_uint>(kernel->references());
    case CL_KERNEL_CONTEXT:
      return answer.value<cl_context>(kernel->context->handle());
    case CL_KERNEL_PROGRAM:
      return answer.value<cl_program>(kernel->program->handle());
    case CL_KERNEL_ATTRIBUTES:
      return answer.text(kernel->facts.attributes);
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t room,
                          void *value, size_t *size) {
  return entry([&] {
    const auto kernel = unwrap<Kernel>(handle);
    const Argument &argument = kernel->argument(index);
    kernel->requireArgumentInformation();
    const Answer answer(room, value, size);
    switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return answer.value<cl_kernel_arg_address_qualifier>(addressQualifierOf(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return answer.value<cl_kernel_arg_access_qualifier>(accessQualifierOf(argument));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return answer.value<cl_kernel_arg_type_qualifier>(typeQualifierOf(argument));
    case CL_KERNEL_ARG_TYPE_NAME:
      return answer.text(argument.typeName);
    case CL_KERNEL_ARG_NAME:
      return answer.text(argument.name);
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device,
                                cl_kernel_work_group_info query, size_t room, void *value,
                                size_t *size) {
  return entry([&] {
    const auto kernel = kernelOn(handle, device);
    const auto &required = kernel->facts.requiredGroupSize;
    const Answer answer(room, value, size);
    switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return answer.value<size_t>(kernel->maxGroupSize());
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return answer.list<size_t>({required.begin(), required.end()});
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return answer.value<cl_ulong>(kernel->localBytes());
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return answer.value<cl_ulong>(kernel->facts.privateBytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: // Registers spill to the stack, not to device memory.
      return answer.value<cl_ulong>(0);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return answer.value<size_t>(theDevice().properties().warpSize);
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device,
                               cl_kernel_sub_group_info query, size_t inputBytes, const void *input,
                               size_t room, void *value, size_t *size) {
  return entry([&] {
    const auto kernel = kernelOn(handle, device);
    const size_t required = kernel->facts.requiredSubGroupSize;
    const size_t width = required != 0 ? required : theDevice().properties().warpSize;
    const auto countFor = [&](size_t items) { return divideUp(items, width); };
    const Answer answer(room, value, size);
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      sizesOf(input, inputBytes, 3);
      return answer.value<size_t>(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return answer.value<size_t>(countFor(productOf(sizesOf(input, inputBytes, 3))));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      return answer.list<size_t>(
          groupWith(*kernel, sizesOf(input, inputBytes, 1)[0], width,
                    room == 0 ? 3 : std::clamp<size_t>(room / sizeof(size_t), 1, 3)));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return answer.value<size_t>(countFor(kernel->maxGroupSize()));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return answer.value<size_t>(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return answer.value<size_t>(required);
    default:
      Answer::unknown(query);
    }
  });
}
