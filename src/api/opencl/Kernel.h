// A kernel object: one of a program's kernels, and the arguments that it has been given.

#pragma once

#include "api/opencl/Program.h"
#include "api/opencl/Queue.h"
#include "device/Range.h"
#include "module/LocalLayout.h"

namespace heddle::opencl::api {

class Kernel final : public ObjectOf<cl_kernel, CL_INVALID_KERNEL> {
public:
  static constexpr const char *noun = "a kernel";

  /// `facts` is one of `build`'s kernels.
  Kernel(std::shared_ptr<Program> program, std::shared_ptr<const Program::Build> build,
         const opencl::Kernel &facts);
  [[nodiscard]] std::shared_ptr<Kernel> clone() const;

  [[nodiscard]] const Argument &argument(cl_uint index) const;
  /// Refuses unless the program's code names its arguments, and its build asked for them.
  void requireArgumentInformation() const;
  void setArgument(cl_uint index, std::size_t size, const void *value);
  void setAddress(cl_uint index, const void *address);

  /// Of its variables, and of the arguments that have been set.
  [[nodiscard]] std::size_t localBytes() const;
  [[nodiscard]] std::size_t maxGroupSize() const;
  [[nodiscard]] bool needsUniformGroups() const;
  /// For a launch that leaves the choice to us. Unless the program `learns` it, it need not divide
  /// the range of a kernel that cannot tell.
  [[nodiscard]] device::Shape chooseGroup(const device::Range &range, bool learns) const;

  /// Runs it over `range` with its present arguments.
  void enqueue(Queue &queue, cl_command_type type, const device::Range &range,
               const device::Shape &group, const Events &events) const;

  const std::shared_ptr<Program> program;
  const opencl::Kernel &facts;

private:
  struct Slot {
    bool isSet = false;
    std::size_t localBytes = 0;
    /// The specification has a kernel keep no object alive, so a launch looks for it.
    std::optional<std::weak_ptr<Object>> object{};
    const void *handle = nullptr;
  };
  struct Arguments {
    std::vector<Slot> slots;
    std::vector<std::byte> bytes;
  };

  [[nodiscard]] Arguments snapshot() const;
  [[nodiscard]] bool has(Traits::Bit trait) const;
  /// For the kernels that it enqueues.
  [[nodiscard]] std::shared_ptr<const device::TaskRules> taskRules() const;
  void store(cl_uint index, Slot slot, const void *value, std::size_t size);
  /// Gives each local argument its offset.
  LocalLayout placeLocals(Arguments &given) const;

  const std::shared_ptr<const Program::Build> build;
  device::Kernel &code;

  mutable std::mutex mutex;
  Arguments arguments;
};

} // namespace heddle::opencl::api
