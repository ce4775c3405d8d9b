// What the device says of itself.

#include "api/opencl/Platform.h"
#include "cc/OpenClCompiler.h"
#include "cc/OpenClExtensions.h"
#include "module/OpenClProgram.h"
#include "module/SpirVFeatures.h"
#include "module/TaskCommand.h"
#include "support/Installation.h"

using namespace heddle;
using namespace heddle::opencl::api;

namespace {

constexpr cl_device_fp_config roundings = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                          CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_atomic_capabilities atomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

// cl_ext_float_atomics, which is younger than some distributions' headers. The lowest three bits of
// each half stand for loads and stores, sums, and extremes: first in global, then in local memory.
constexpr cl_device_info floatAtomicsQuery = 0x4231;
constexpr cl_device_info doubleAtomicsQuery = 0x4232;
constexpr cl_device_info halfAtomicsQuery = 0x4233;
constexpr cl_bitfield realAtomics = 0x7'0007;

constexpr cl_command_queue_properties queueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

// cl_khr_spirv_queries is younger than the headers.
constexpr cl_device_info spirVInstructionSetsQuery = 0x12B9;
constexpr cl_device_info spirVExtensionsQuery = 0x12BA;
constexpr cl_device_info spirVCapabilitiesQuery = 0x12BB;

/// An answer that is one number. Every type of OpenCL's has 32 or 64 bits.
struct Number {
  template <typename Type>
  static Number of(cl_device_info query, std::type_identity_t<Type> value) {
    return {query, sizeof(Type), value};
  }

  cl_device_info query;
  std::size_t bytes;
  cl_ulong value;
};

std::vector<Number> numbers(cl_device_type type, const device::Properties &properties) {
  constexpr auto word = Number::of<cl_uint>;
  constexpr auto size = Number::of<std::size_t>;
  constexpr auto wide = Number::of<cl_ulong>;
  const models::Model &model = *properties.model;
  const auto ifEnqueues = [](std::uint64_t value) { return hasDeviceQueues() ? value : 0; };
  const bool hasDoubles = model.features.doubles.value_or(true);
  const cl_bitfield onReals = model.features.floatAtomics.value_or(true) ? realAtomics : 0;
  // Intel's drivers count EUs.
  const std::uint64_t unitsEach =
      model.intel.threadsPerEu ? model.units.executionUnits.value_or(1) : 1;
  return {
      wide(CL_DEVICE_TYPE, type),
      word(CL_DEVICE_VENDOR_ID, 0),
      word(CL_DEVICE_NUMERIC_VERSION, openClVersion),
      word(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, CL_MAKE_VERSION(2, 0, 0)),
      word(CL_DEVICE_REFERENCE_COUNT, 1),
      word(CL_DEVICE_AVAILABLE, CL_TRUE),
      word(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
      word(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
      word(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
      word(CL_DEVICE_ADDRESS_BITS, 64),
      word(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE),
      word(CL_DEVICE_LUID_VALID_KHR, CL_FALSE),
      word(CL_DEVICE_NODE_MASK_KHR, 0),
      word(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0),
      wide(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),
      wide(CL_DEVICE_PARTITION_PROPERTIES, 0),
      wide(CL_DEVICE_PARTITION_TYPE, 0),

      word(CL_DEVICE_MAX_COMPUTE_UNITS, properties.multiprocessors * unitsEach),
      word(CL_DEVICE_MAX_CLOCK_FREQUENCY, properties.clockKilohertz / 1000),
      word(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
      size(CL_DEVICE_MAX_WORK_GROUP_SIZE, properties.maxThreadsPerBlock),
      size(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, properties.warpSize),
      word(CL_DEVICE_MAX_NUM_SUB_GROUPS,
           properties.maxThreadsPerBlock / opencl::subGroupSizes.front()),
      word(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE),
      word(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE),
      word(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE),
      word(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE),
      wide(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
      wide(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, queueProperties),
      size(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1),
      size(CL_DEVICE_MAX_PARAMETER_SIZE, limits::parameterBytes()),
      size(CL_DEVICE_PRINTF_BUFFER_SIZE, theDevice().limit(device::Limit::PrintBytes)),
      word(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),

      // Work-items are the lanes, so a kernel gains nothing by vectors of its own.
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1),
      word(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, hasDoubles ? 1 : 0),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1),
      word(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, hasDoubles ? 1 : 0),
      wide(CL_DEVICE_HALF_FP_CONFIG, roundings),
      wide(CL_DEVICE_SINGLE_FP_CONFIG, roundings | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
      wide(CL_DEVICE_DOUBLE_FP_CONFIG, hasDoubles ? roundings : 0),

      wide(CL_DEVICE_GLOBAL_MEM_SIZE, properties.memoryBytes),
      wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE, maxAllocationBytes()),
      word(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
           properties.cacheBytes != 0 ? CL_READ_WRITE_CACHE : CL_NONE),
      word(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, model.isHost() ? 64 : model.access.lineBytes),
      wide(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, properties.cacheBytes),
      word(CL_DEVICE_HOST_UNIFIED_MEMORY,
           model.memory.isIntegrated.value_or(true) ? CL_TRUE : CL_FALSE),
      word(CL_DEVICE_MEM_BASE_ADDR_ALIGN, limits::alignment * 8),
      word(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, limits::alignment),
      wide(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, limits::constantBytes()),
      word(CL_DEVICE_MAX_CONSTANT_ARGS, limits::parameterBytes() / sizeof(void *)),
      size(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, opencl::maxVariableBytes),
      size(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, limits::constantBytes()),
      word(CL_DEVICE_LOCAL_MEM_TYPE, type == CL_DEVICE_TYPE_GPU ? CL_LOCAL : CL_GLOBAL),
      wide(CL_DEVICE_LOCAL_MEM_SIZE, limits::localBytes()),
      wide(CL_DEVICE_SVM_CAPABILITIES,
           CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
               CL_DEVICE_SVM_ATOMICS |
               (properties.reachesHostMemory ? CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : 0)),
      wide(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomics),
      wide(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
      wide(halfAtomicsQuery, onReals),
      wide(floatAtomicsQuery, onReals),
      wide(doubleAtomicsQuery, hasDoubles ? onReals : 0),
      word(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
      word(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
      word(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
      wide(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
           CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
               CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),

      word(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
      word(CL_DEVICE_MAX_READ_IMAGE_ARGS, limits::imageArguments),
      word(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, limits::imageArguments),
      word(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, limits::imageArguments),
      word(CL_DEVICE_MAX_SAMPLERS, limits::imageArguments),
      size(CL_DEVICE_IMAGE2D_MAX_WIDTH, limits::planeSide),
      size(CL_DEVICE_IMAGE2D_MAX_HEIGHT, limits::planeSide),
      size(CL_DEVICE_IMAGE3D_MAX_WIDTH, limits::volumeSide),
      size(CL_DEVICE_IMAGE3D_MAX_HEIGHT, limits::volumeSide),
      size(CL_DEVICE_IMAGE3D_MAX_DEPTH, limits::volumeSide),
      size(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, limits::bufferTexels),
      size(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, limits::layers),
      word(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, limits::texelAlignment),
      word(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, limits::texelAlignment),

      word(CL_DEVICE_PIPE_SUPPORT, CL_TRUE),
      word(CL_DEVICE_MAX_PIPE_ARGS, 16),
      word(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 1),
      word(CL_DEVICE_PIPE_MAX_PACKET_SIZE, limits::packetBytes),

      wide(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
           ifEnqueues(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)),
      wide(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ifEnqueues(queueProperties)),
      word(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, ifEnqueues(limits::deviceQueueBytes)),
      word(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, ifEnqueues(limits::deviceQueueBytes)),
      word(CL_DEVICE_MAX_ON_DEVICE_QUEUES, ifEnqueues(1024)),
      word(CL_DEVICE_MAX_ON_DEVICE_EVENTS, ifEnqueues(TaskCommand::maxEvents)),
  };
}

std::vector<cl_name_version> languageVersions() {
  std::vector<cl_name_version> versions;
  for (const auto &[major, minor] : {std::pair(1, 0), {1, 1}, {1, 2}, {2, 0}, {3, 0}})
    versions.push_back(named("OpenCL C", CL_MAKE_VERSION(major, minor, 0)));
  return versions;
}

std::vector<cl_name_version> features() {
  std::vector<cl_name_version> all{
#define EXTENSION(...)
#define FEATURE(name) named(#name, openClVersion),
#include "module/OpenClFeatures.def"
  };
  std::erase_if(all, [](const cl_name_version &feature) {
    return !opencl::isOffered(feature.name, theModel().features) ||
           (!hasDeviceQueues() && std::string_view(feature.name) == "__opencl_c_device_enqueue");
  });
  return all;
}

void answerSpirV(cl_device_info query, const Answer &answer) {
  std::vector<cl_name_version> versions;
  std::string text;
  for (unsigned minor = 0; minor <= opencl::lastSpirVMinor; ++minor) {
    versions.push_back(named("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
    text += fmt::format("{}SPIR-V_1.{}", minor == 0 ? "" : " ", minor);
  }
  if (query == CL_DEVICE_IL_VERSION)
    answer.text(text);
  else
    answer.list<cl_name_version>(versions);
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value,
                       size_t *size) {
  return entry([&] {
    const cl_device_type type = typeOf(device);
    const Answer answer(room, value, size);
    const device::Properties &properties = theDevice().properties();
    switch (query) {
    case CL_DEVICE_NAME:
      return answer.text(properties.name);
    case CL_DEVICE_VENDOR:
      return answer.text("Heddle");
    case CL_DEVICE_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:
      return answer.text(versionText());
    case CL_DRIVER_VERSION:
      return answer.text(std::string(installation::version()));
    case CL_DEVICE_OPENCL_C_VERSION: // The last that takes all older source; there is no 3.0 here.
      return answer.text("OpenCL C 2.0 Heddle");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return answer.list<cl_name_version>(languageVersions());
    case CL_DEVICE_OPENCL_C_FEATURES:
      return answer.list<cl_name_version>(features());
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
      return answer.value<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_EXTENSIONS:
      return answer.text(extensionNames(type));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return answer.list<cl_name_version>(extensions(type));
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
      return answerSpirV(query, answer);
    case spirVInstructionSetsQuery:
      return answer.value<decltype(opencl::spirVInstructionSets)>(opencl::spirVInstructionSets);
    case spirVExtensionsQuery:
      return answer.value<decltype(opencl::spirVExtensions)>(opencl::spirVExtensions);
    case spirVCapabilitiesQuery:
      return answer.value<decltype(opencl::spirVCapabilities)>(opencl::spirVCapabilities);
    case CL_DEVICE_SPIR_VERSIONS:
      return answer.text("1.2 2.0");
    case CL_DEVICE_BUILT_IN_KERNELS:
      return answer.text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
      return answer.list<cl_name_version>({});
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: // The form of a date, and none.
      return answer.text("v0000-01-01-00");
    case CL_DEVICE_PLATFORM:
      return answer.value<cl_platform_id>(platformHandle());
    case CL_DEVICE_PARENT_DEVICE:
      return answer.value<cl_device_id>(nullptr);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list<size_t>({properties.maxBlock.begin(), properties.maxBlock.end()});
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      // Programs choose a matrix's shape by the least, and a register of 64 bytes has 16 lanes.
      return answer.list<size_t>(
          {opencl::subGroupSizes.begin() + (properties.model->intel.registerBytes >= 64 ? 1 : 0),
           opencl::subGroupSizes.end()});
    case CL_DEVICE_UUID_KHR:
      return answer.bytes(properties.uuidOf(slotOf(device)).data(), CL_UUID_SIZE_KHR);
    case CL_DRIVER_UUID_KHR:
      return answer.bytes(properties.uuid.data(), CL_UUID_SIZE_KHR);
    case CL_DEVICE_LUID_KHR:
      return answer.value<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return answer.value<cl_device_integer_dot_product_acceleration_properties_khr>({});
    default:
      for (const Number &number : numbers(type, properties))
        if (number.query == query)
          return answer.bytes(&number.value, number.bytes);
      Answer::unknown(query);
    }
  });
}
