#include "api/opencl/Program.h"

#include "api/opencl/Platform.h"
#include "support/Error.h"

#include <algorithm>
#include <utility>

namespace heddle::opencl::api {
namespace {

using Kind = opencl::Program::Kind;

std::shared_ptr<device::Batch> runAlone(device::LoadedModule &module, const std::string &kernel) {
  const device::Work launch = device::Launch{.kernel = module.findKernel(kernel), .arguments = {}};
  return theDevice().createQueue()->submit({&launch, 1}, {});
}

void load(Program::Build &build) {
  build.loaded = std::make_shared<LoadedProgram>(opencl::link(build.binary->units));
  build.binary->kind = Kind::Executable;
}

} // namespace

LoadedProgram::LoadedProgram(Executable executable)
    : module(theDevice().load(std::move(executable.module))),
      kernels(std::move(executable.kernels)), constructor(std::move(executable.constructor)),
      destructor(std::move(executable.destructor)) {
  if (constructor.empty())
    return;
  const auto batch = runAlone(*module, constructor);
  batch->wait();
  if (batch->outcome() != device::Status::Success)
    userError(fmt::format("constructing the program's variables failed: {}",
                          device::Failure(batch->outcome()).what()));
}

LoadedProgram::~LoadedProgram() {
  try {
    if (!destructor.empty())
      runAlone(*module, destructor)->wait();
  } catch (const device::Failure &) {
    return; // A thread of the device's may not wait, and the kernel runs all the same.
  }
}

Program::Program(std::shared_ptr<Context> context, Origin origin, std::string code)
    : ObjectOf(std::move(context)), origin(origin), code(std::move(code)),
      current(std::make_shared<Build>()) {
  try {
    if (origin == Origin::Il)
      constants = specializationsOf(this->code);
  } catch (const Error &error) {
    refuse(CL_INVALID_VALUE, "{}", error.what());
  }
}

Program::Program(std::shared_ptr<Context> context, std::span<const cl_device_id> devices,
                 opencl::Program binary, bool isIntermediate)
    : ObjectOf(std::move(context)), origin(Origin::Binary), devices(devices.begin(), devices.end()),
      givenBinary(std::move(binary)),
      current(
          std::make_shared<Build>(Build{.binary = givenBinary, .isIntermediate = isIntermediate})) {
}

void Program::refuseDifference(std::string_view what) {
  try {
    unsupported(fmt::format("different {} for the devices of one OpenCL program", what),
                "create a program for each device");
  } catch (const Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    refuse(CL_INVALID_OPERATION, "{}", error.what());
  }
}

void Program::aimAt(std::span<const cl_device_id> targets, const char *options) {
  std::set<unsigned> slots;
  for (cl_device_id target : targets.empty() ? std::span(devices) : targets) {
    require(std::ranges::count(devices, slotOf(target), slotOf) != 0, CL_INVALID_DEVICE,
            "the program has no binary for the device");
    slots.insert(slotOf(target));
  }
  const std::scoped_lock held(mutex);
  if (!std::ranges::includes(slots, builtSlots) && current->status == CL_BUILD_SUCCESS &&
      current->options != (options != nullptr ? options : ""))
    refuseDifference("build options");
  builtSlots.merge(slots);
}

bool Program::wasBuiltFor(cl_device_id device) const {
  const std::scoped_lock held(mutex);
  return builtSlots.contains(slotOf(device));
}

void Program::run(const char *options, Step step, cl_int badOptions,
                  const std::function<void(Build &, const BuildOptions &)> &work) {
  Build build{.status = CL_BUILD_IN_PROGRESS, .options = options != nullptr ? options : ""};
  std::shared_ptr<const Build> earlier; // Its destructor may run a kernel, so not under the lock.
  const auto show = [&] {
    auto shown = std::make_shared<const Build>(build);
    earlier.reset();
    const std::scoped_lock held(mutex);
    if (build.status == CL_BUILD_IN_PROGRESS) {
      require(current->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
              "the program is being built");
      require(attached.expired(), CL_INVALID_OPERATION, "the program has kernels");
    }
    earlier = std::exchange(current, std::move(shown));
  };
  const auto fail = [&](std::string_view cause) {
    build.status = CL_BUILD_ERROR;
    build.log.append(cause).append(cause.empty() ? "" : "\n");
    build.binary = givenBinary;
  };

  show();
  std::optional<BuildOptions> parsed;
  try {
    parsed = BuildOptions::parse(build.options, step);
    build.status = CL_BUILD_SUCCESS;
    work(build, *parsed);
    if (!build.binary)
      fail("");
  } catch (const std::exception &error) {
    fail(error.what());
  }
  show();
  require(parsed.has_value(), badOptions, "{}", build.log.substr(0, build.log.find('\n')));
}

bool Program::makeObject(Build &build, const BuildOptions &options,
                         std::span<const Source> headers) const {
  if (origin == Origin::Binary) {
    build.binary = givenBinary;
  } else if (origin == Origin::Il) {
    Unit unit{Unit::Language::SpirV, code};
    const std::scoped_lock held(mutex);
    for (const auto &[id, bytes] : specialized)
      unit.specializations.push_back({id, bytes});
    build.binary = {Kind::Object, {std::move(unit)}, {Traits::DescribesArguments}};
  } else {
    Compilation compilation = opencl::compile({"<source>", code}, options, headers);
    build.log = std::move(compilation.log);
    if (compilation.unit)
      build.binary = {Kind::Object, {std::move(*compilation.unit)}};
  }
  if (build.binary)
    build.binary->traits.add(options.traits);
  return build.binary.has_value();
}

void Program::compile(const char *options, std::span<const Source> headers) {
  // SPIR comes as a binary, and is compiled like source.
  require(origin == Origin::Source || origin == Origin::Il ||
              (givenBinary && givenBinary->kind == Kind::Object),
          CL_INVALID_OPERATION, "the program has no source or IL");
  run(options, Step::Compile, CL_INVALID_COMPILER_OPTIONS,
      [&](Build &build, const BuildOptions &parsed) {
        if (makeObject(build, parsed, headers))
          checkUnit(build.binary->units.front());
      });
}

void Program::build(const char *options) {
  require(origin != Origin::Link, CL_INVALID_OPERATION, "the program was made by clLinkProgram");
  run(options, Step::Build, CL_INVALID_BUILD_OPTIONS,
      [&](Build &build, const BuildOptions &parsed) {
        if (makeObject(build, parsed, {}))
          load(build);
      });
}

void Program::link(const char *options, std::span<const std::shared_ptr<Program>> inputs) {
  opencl::Program joined{Kind::Library, {}};
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto input = inputs[index]->latest();
    require(input->binary && input->binary->kind != Kind::Executable, CL_INVALID_OPERATION,
            "program {} of the list is neither a compiled object nor a library", index);
    std::ranges::copy(input->binary->units, std::back_inserter(joined.units));
    joined.traits.add(input->binary->traits);
  }
  run(options, Step::Link, CL_INVALID_LINKER_OPTIONS,
      [&](Build &build, const BuildOptions &parsed) {
        build.binary = std::move(joined);
        if (!parsed.createsLibrary)
          load(build);
      });
}

void Program::specialize(cl_uint id, std::string_view bytes) {
  const auto constant = std::ranges::find(constants, id, &Specialization::id);
  require(constant != constants.end(), CL_INVALID_SPEC_ID, "the IL has no constant {}", id);
  require(bytes.size() == constant->bytes.size(), CL_INVALID_VALUE,
          "the constant {} has {} bytes, and not {}", id, constant->bytes.size(), bytes.size());
  const std::scoped_lock held(mutex);
  specialized[id] = bytes;
}

std::shared_ptr<const Program::Build> Program::latest() const {
  const std::scoped_lock held(mutex);
  return current;
}

std::shared_ptr<const Program::Build> Program::attach() {
  const std::scoped_lock held(mutex);
  require(current->loaded != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built into an executable");
  auto build = attached.lock();
  // A count of its own, which only kernels add to.
  if (!build)
    attached = build = {current.get(), [owner = current](const Build *) mutable { owner.reset(); }};
  return build;
}

} // namespace heddle::opencl::api
