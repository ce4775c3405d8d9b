// A program: what it was made from, and what its latest build made of that.

#pragma once

#include "api/opencl/Context.h"
#include "cc/OpenClCompiler.h"

#include <set>

namespace heddle::opencl::api {

/// An executable on the device. Its variables are constructed with it, and destroyed with it.
class LoadedProgram {
public:
  explicit LoadedProgram(Executable executable);
  LoadedProgram(const LoadedProgram &) = delete;
  LoadedProgram &operator=(const LoadedProgram &) = delete;
  ~LoadedProgram();

  const std::shared_ptr<device::LoadedModule> module;
  const std::vector<opencl::Kernel> kernels;
  const std::string constructor;
  const std::string destructor;
};

class Program final : public ObjectOf<cl_program, CL_INVALID_PROGRAM> {
public:
  static constexpr const char *noun = "a program";

  enum class Origin : std::uint8_t { Source, Il, Binary, Link };

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options{};
    std::string log{};
    std::optional<opencl::Program> binary{};
    std::shared_ptr<const LoadedProgram> loaded{};
    bool isIntermediate = false; ///< SPIR as it came, before it is compiled or built.
  };

  /// `code` is the source or the IL. Refuses IL that is not valid.
  Program(std::shared_ptr<Context> context, Origin origin, std::string code = {});
  Program(std::shared_ptr<Context> context, std::span<const cl_device_id> devices,
          opencl::Program binary, bool isIntermediate);

  /// Says whom the next build is for; with no `targets`, all its devices. One build serves them
  /// all, so it refuses options that would change the code of a device that is not named.
  void aimAt(std::span<const cl_device_id> targets, const char *options);
  [[noreturn]] static void refuseDifference(std::string_view what);

  /// These refuse a wrong request before they start. A failure after that is in latest().
  void compile(const char *options, std::span<const Source> headers);
  void link(const char *options, std::span<const std::shared_ptr<Program>> inputs);
  void build(const char *options);

  void specialize(cl_uint id, std::string_view bytes);

  [[nodiscard]] std::shared_ptr<const Build> latest() const;
  [[nodiscard]] bool wasBuiltFor(cl_device_id device) const;
  /// For a kernel to hold: while one does, the program cannot be built again.
  [[nodiscard]] std::shared_ptr<const Build> attach();

  const Origin origin;
  const std::string code;
  const std::vector<cl_device_id> devices = context->devices;

private:
  /// Runs `work` as the program's build. It throws Error, or sets the status, to fail.
  void run(const char *options, Step step, cl_int badOptions,
           const std::function<void(Build &, const BuildOptions &)> &work);
  /// Gives the build an object to link; returns whether it could.
  bool makeObject(Build &build, const BuildOptions &options, std::span<const Source> headers) const;

  const std::optional<opencl::Program> givenBinary;

  mutable std::mutex mutex;
  std::shared_ptr<const Build> current;
  std::set<unsigned> builtSlots;
  std::weak_ptr<const Build> attached;
  std::vector<Specialization> constants; ///< All that the IL has.
  std::map<cl_uint, std::string> specialized;
};

} // namespace heddle::opencl::api
