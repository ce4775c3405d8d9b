// An OpenCL program as plain data: what compiling gives, and what linking makes of that.

#pragma once

#include "module/ImageDescriptor.h"
#include "module/Module.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::opencl {

/// The value of a specialisation constant of SPIR-V's.
struct Specialization {
  std::uint32_t id = 0;
  std::string bytes;
};

/// What one source was compiled to. It is in a standard form, so it can be stored for good.
struct Unit {
  enum class Language : std::uint8_t {
    Spir,  ///< Valid LLVM bitcode for spir64: clang's, unoptimised, or SPIR 1.2 or 2.0.
    SpirV, ///< In either byte order.
  };

  Language language = Language::Spir;
  std::string code;
  std::vector<Specialization> specializations{};
};

/// What build options ask of a program after it is linked, whatever its units' languages.
struct Traits {
  enum Bit : std::uint32_t {
    DescribesArguments = 1, ///< -cl-kernel-arg-info
    NeedsUniformGroups = 2, ///< -cl-uniform-work-group-size
    IsForDebugging = 4,     ///< -g: enqueue_kernel tells why it fails.
    All = 7,
  };

  [[nodiscard]] bool has(Bit bit) const { return (bits & bit) != 0; }
  void add(Traits more) { bits |= more.bits; }

  std::uint32_t bits = 0;
};

/// What a program binary holds.
struct Program {
  enum class Kind : std::uint8_t { Object, Library, Executable };

  Kind kind = Kind::Object;
  std::vector<Unit> units;
  Traits traits{};
};

/// One of a kernel's arguments. Its place in the launch's buffer is the Parameter of its index.
struct Argument {
  enum class Kind : std::uint8_t {
    Value,    ///< The bytes themselves. A vector of three has the size of four.
    Global,   ///< An address.
    Constant, ///< An address.
    Local,    ///< 64 bits: an offset in dynamic shared memory, a multiple of localAlignment.
    Image,    ///< This and the rest are handles of 64 bits.
    Sampler,
    Pipe,
    Queue,
  };
  enum class Access : std::uint8_t { None, Read, Write, ReadWrite };

  Kind kind = Kind::Value;
  Access access = Access::None;                     ///< Of an image or a pipe.
  image::Geometry geometry = image::Geometry::Line; ///< Of an image.
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  std::string name{};
  std::string typeName{}; ///< As clGetKernelArgInfo gives it.
};

inline constexpr std::uint32_t localAlignment = 128;
inline constexpr std::array<std::uint32_t, 3> subGroupSizes{8, 16, 32};

/// What OpenCL says of a kernel besides its KernelDescription, which has the same name.
struct Kernel {
  std::string name;
  std::vector<Argument> arguments{};
  bool hasArgumentNames = false;
  std::array<std::uint32_t, 3> requiredGroupSize{}; ///< Zeros if the source requires none.
  std::array<std::uint32_t, 3> groupSizeHint{};
  bool needsUniformGroups = false; ///< The group's size must divide the range's.
  std::string attributes{};        ///< As CL_KERNEL_ATTRIBUTES gives them.
  std::uint64_t privateBytes = 0;
  std::uint32_t requiredSubGroupSize = 0; ///< 0 if the source requires none, which gives a warp's.
  bool seesGroups = true; ///< If not, its results are the same however the range is divided.
  bool enqueues = true;   ///< Whether it may use queues and events on the device.
};

/// A linked program. Its module may have further kernels, which no program can name.
struct Executable {
  Module module;
  std::vector<Kernel> kernels;
  /// Kernels without arguments, which construct and destroy the variables when they are run as one
  /// thread. Empty if there is nothing to do.
  std::string constructor{};
  std::string destructor{};
};

/// By the magic number alone. None for anything else, a program binary too.
[[nodiscard]] std::optional<Unit::Language> languageOf(std::string_view code);

// All of these throw Error, whose message is fit for a build log.

/// The program binary. Every release reads what every earlier one wrote.
[[nodiscard]] std::string writeProgram(const Program &program);
/// Also takes SPIR's bitcode and SPIR-V, as an Object of one unit.
[[nodiscard]] Program readProgram(std::string_view binary);

/// Checks a unit as far as that is possible without the others that it will be linked with.
void checkUnit(const Unit &unit);
/// Checks SPIR-V, and gives its specialisation constants with their default values.
[[nodiscard]] std::vector<Specialization> specializationsOf(std::string_view spirV);

/// Links the units. The cache keeps the result, so a second time needs no LLVM.
[[nodiscard]] Executable link(const std::vector<Unit> &units);

} // namespace heddle::opencl
