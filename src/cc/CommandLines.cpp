#include "cc/CommandLines.h"

#include "support/Digest.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"
#include "support/Tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unistd.h>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

/// The flags that users pass were meant for GCC.
Words commonClangFlags() {
  return {"-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
          isatty(STDERR_FILENO) ? "-fcolor-diagnostics" : "-fno-color-diagnostics"};
}

Words clang() {
  // Without --cuda-path, clang looks for a toolkit.
  return Words{installation::clangPath(), "--cuda-path=" + installation::cudaHome().string()} +
         commonClangFlags();
}

Words chosenHostCompiler(const Options &options) {
  fs::path program = options.hostCompiler;
  return {fs::is_directory(program) ? program / "g++" : program};
}

/// Lets clang take what nvcc and GCC take.
Words leniency(Input::Kind language) {
  if (language == Input::Kind::C)
    return {"-Wno-error=implicit-function-declaration",
            "-Wno-error=implicit-int",
            "-Wno-error=int-conversion",
            "-Wno-error=incompatible-pointer-types",
            "-Wno-error=incompatible-function-pointer-types",
            "-Wno-error=return-mismatch"};
  Words flags{"-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
              "-Wno-vla-cxx-extension", "-Wno-error=missing-template-arg-list-after-template-kw",
              // GCC evaluates the maths library in constant expressions.
              "-Wno-invalid-constexpr",
              // As in (float)rand() / RAND_MAX.
              "-Wno-implicit-const-int-float-conversion",
              // A function may end without its `return`, and pass on a value that was never set.
              "-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis"};
  if (language == Input::Kind::Cuda)
    return flags + Words{"-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20"};
  return flags;
}

Words sourceFlags(const Options &options, Input::Kind language) {
  fs::path home = installation::cudaHome();
  Words flags{"-I",
              home / "wrappers",
              "-isystem",
              home / "include",
              "-D__HEDDLE__",
              "-D__NVCC__",
              fmt::format("-D__CUDACC_VER_MAJOR__={}", cudaMajorVersion),
              fmt::format("-D__CUDACC_VER_MINOR__={}", cudaMinorVersion),
              "-D__CUDACC_VER_BUILD__=0"};
  if (language != Input::Kind::C && !options.standard.empty())
    // The CUDA headers need C++11.
    flags.push_back("-std=" + (options.standard == "c++03" ? "c++11" : options.standard));
  const bool isClang = language == Input::Kind::Cuda || options.hostCompiler.empty();
  if (isClang)
    flags = flags + Words{"-idirafter", home / "openmp"};
  // The last headers name what Heddle lacks, and hide a toolkit's in the system's own folders.
  return flags + (isClang ? options.clangMask : options.otherMask) + options.commonFlags +
         Words{"-isystem", home / "unsupported"};
}

Words cudaCommand(const Options &options) {
  Words command =
      clang() + leniency(Input::Kind::Cuda) +
      Words{"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_80", "-fuse-cuid=none",
            // Without a version, clang calls the launch functions of CUDA 9.
            "-Xclang", "-target-sdk-version=12.0", "-D__CUDACC__", "-D__CUDA_ARCH_LIST__=800",
            "-include", "cuda_runtime.h"};
  if (options.fastMath)
    command.emplace_back("-D__HEDDLE_FAST_MATH__");
  if (options.relocatable)
    command.emplace_back("-D__CUDACC_RDC__");
  if (options.deviceDebug)
    command.emplace_back("-D__CUDACC_DEBUG__");
  return command + sourceFlags(options, Input::Kind::Cuda) + options.cudaFlags;
}

/// The host compiler's flags that change what a source means, on which both passes must agree.
Words sharedHostFlags(const Words &hostFlags) {
  constexpr auto withValue = std::to_array<std::string_view>(
      {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"});
  constexpr auto alone = std::to_array<std::string_view>(
      {"-std=", "-Wno-", "-w", "-pthread", "-fsigned-char", "-funsigned-char", "-fshort-",
       "-fpack-struct", "-fms-extensions", "-fno-exceptions", "-fno-rtti", "-fwrapv",
       "-fconstexpr-", "-ftemplate-", "-fchar8_t", "-fno-char8_t"});
  Words shared;
  for (std::size_t at = 0; at < hostFlags.size(); ++at) {
    const std::string &flag = hostFlags[at];
    auto begins = [&](std::string_view prefix) { return flag.starts_with(prefix); };
    if (std::ranges::any_of(withValue, begins) || std::ranges::any_of(alone, begins))
      shared.push_back(flag);
    if (std::ranges::count(withValue, flag) != 0 && at + 1 < hostFlags.size())
      shared.push_back(hostFlags[++at]);
    // From OpenMP 5 on, omp.h needs its pragmas to be understood.
    if (flag == "-fopenmp")
      shared.emplace_back("-D_OPENMP=201511");
  }
  return shared;
}

} // namespace

Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words deviceCommand(const Options &options) {
  Words command =
      cudaCommand(options) + sharedHostFlags(options.hostFlags) +
      Words{"--cuda-device-only", "--cuda-feature=+ptx80", "-emit-llvm",
            // Code fit to be optimised, which Heddle does when it knows the CPU and the launch.
            "-O2", "-Xclang", "-disable-llvm-passes", "-fno-math-errno",
            options.fuseMultiplyAdd ? "-ffp-contract=fast-honor-pragmas" : "-ffp-contract=off",
            // Reports need names, lines and columns.
            "-fno-discard-value-names", options.deviceDebug ? "-g" : "-gline-tables-only",
            "-gcolumn-info", "--cuda-noopt-device-debug",
            // clang shortens a path that begins as this folder's does; none begins with "/./".
            "-fdebug-compilation-dir=/." + fs::current_path().string(),
            // A null store or a runaway recursion must fail as on a GPU, and not vanish.
            "-fno-delete-null-pointer-checks", "-fno-finite-loops", "-fno-optimize-sibling-calls",
            // The device's `new` returns null when the heap is full.
            "-fcheck-new",
            // Kernels pun types freely.
            "-fno-strict-aliasing"};
  if (options.flushDenormals.value_or(options.fastMath))
    command.emplace_back("-fgpu-flush-denormals-to-zero");
  // What a program compiles under a debugger may be in no file by the time that it runs.
  const bool isDebugged = environmentVariable("HEDDLE_DEBUG") == "1";
  if (isDebugged)
    command = command + Words{"-g", "-Xclang", "-gembed-source"};
  else if (toolLibrary() != nullptr)
    command = command + Words{"-Xclang", "-gembed-source"};
  // No other unit would describe a class for device code.
  if (isDebugged || options.deviceDebug)
    command = command + Words{"-Xclang", "-debug-info-kind=standalone"};
  return command;
}

Words hostCommand(const Options &options, Input::Kind language) {
  Words command;
  if (language == Input::Kind::Cuda)
    command =
        cudaCommand(options) + Words{"--cuda-host-only",
                                     // nvcc's host compiler never sees a device function's body.
                                     "-fgpu-defer-diag", "-Xclang", "-fcuda-include-gpubinary",
                                     "-Xclang", options.relocatable ? "/dev/null" : "/dev/stdin"};
  else
    command = (options.hostCompiler.empty() ? clang() + leniency(language)
                                            : chosenHostCompiler(options)) +
              Words{"-x", language == Input::Kind::C ? "c" : "c++"} +
              sourceFlags(options, language);
  // Host code that checks a kernel's results often overflows as the kernel did.
  if (language == Input::Kind::Cuda)
    command.emplace_back("-fwrapv");
  if (options.shared)
    command.emplace_back("-fPIC");
  // The checker names the host's lines. They change no code, and the user's own -g0 or -g follows.
  if (options.goal <= Goal::Compile)
    command.emplace_back("-g1");
  if (options.goal == Goal::HostSource)
    return command + options.hostFlags + Words{"-fno-lto", "-g0", "-fno-integrated-as"};
  // Whichever compiler links the object must be able to read it.
  const bool isClang = language == Input::Kind::Cuda || options.hostCompiler.empty();
  return command + options.hostFlags + (isClang ? Words{"-fno-lto"} : Words());
}

BrookCommands brookCommands(const Options &options) {
  const fs::path headers = installation::cudaHome() / "include/brook";
  // What was written for brcc is C of its time, which clang compiles here as C++.
  Options forHost = options;
  forHost.hostCompiler.clear();
  forHost.hostFlags = Words{"-fwrapv", "-Wno-writable-strings", "-Wno-error=return-mismatch",
                            "-Wno-parentheses-equality"} +
                      options.hostFlags;
  const Words host = hostCommand(forHost, Input::Kind::Cxx);

  // The source's macros and headers have done their work by then.
  Options forDevice = options;
  forDevice.commonFlags = forDevice.cudaFlags = forDevice.hostFlags = {};
  forDevice.standard = "c++20";
  forDevice.relocatable = false;
  Words device = deviceCommand(forDevice) +
                 Words{"-w", "-fwrapv", "-fno-strict-return", "-fbracket-depth=4096"};
  std::ranges::replace(device, "cuda_runtime.h", (headers / "kernel_streams.hpp").string());

  return {Words{host.front(), "-include", "brook/translation.hpp", "-D__BROOK__"} +
              Words(host.begin() + 1, host.end()),
          host, device, host + Words{"-x", "c++-cpp-output"}};
}

Words relocatableFlags(const Options &options, const Input &source) {
  if (!options.relocatable)
    return {};
  DigestBuilder unit;
  unit.add(fs::absolute(source.text).native());
  for (const std::string &argument : options.arguments)
    unit.add(argument);
  return {"--no-offload-new-driver", "-Xclang", "-fgpu-rdc", "-Xclang",
          "-cuid=" + unit.finish().hex()};
}

Words registrationCommand(const std::string &containerFile) {
  const fs::path file = containerFile;
  return clang() + Words{"-x",
                         "c",
                         "-w",
                         "-O1",
                         "-fPIC",
                         "--embed-dir=" + file.parent_path().string(),
                         fmt::format("-DCONTAINER_FILE=<{}>", file.filename().string())};
}

Words linkCommand(const Options &options, const Words &inputs) {
  // CMake links with this command's first word alone, and clang alone would look for a toolkit.
  Words command = options.hostCompiler.empty()
                      ? Words{installation::cudaHome() / "bin/heddle-link",
                              fmt::format("--ld-path={}", installation::linkerPath())} +
                            commonClangFlags()
                      : chosenHostCompiler(options);
  // Ours comes first, whatever the user's folders and LIBRARY_PATH hold.
  const std::string libraries = installation::cudaHome() / "lib64";
  command.push_back("-L" + libraries);
  if (options.shared)
    command.emplace_back("-shared");
  command = command + inputs + options.hostFlags + split(HEDDLE_RUNTIME_LINK_FLAGS, " ") +
            Words{"-Xlinker", "-rpath", "-Xlinker", libraries};
  // ld.lld learns of Brook's runtime from the objects that need it.
  if (!options.hostCompiler.empty())
    command.emplace_back("-Wl,--push-state,--as-needed,--library=brook,--pop-state");
  // These two have NVIDIA's sonames, so the run path must come before LD_LIBRARY_PATH.
  if (std::ranges::count(inputs, "-lcuda") + std::ranges::count(inputs, "-lnvrtc") != 0)
    command.emplace_back("-Wl,--disable-new-dtags");
  // The shared library always serves, and leaves nothing for the name that follows. That tells
  // CMake which runtime to link by default.
  if (options.runtime != Runtime::None)
    command = command + Words{"-Wl,--library=cudart",
                              options.runtime == Runtime::Static ? "-lcudart_static" : "-lcudart"};
  return command + Words{"-lstdc++", "-lm"};
}

} // namespace heddle::cc
