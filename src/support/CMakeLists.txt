heddle_component(heddle-support
  SOURCES CacheClaim.cpp Digest.cpp DiskCache.cpp Error.cpp File.cpp Host.cpp Installation.cpp
    Process.cpp Ranks.cpp Settings.cpp Symbols.cpp Text.cpp Thread.cpp ToolEntry.cpp Wording.cpp
  USES fmt::fmt)

set_property(SOURCE Installation.cpp PROPERTY COMPILE_DEFINITIONS
  HEDDLE_VERSION="${PROJECT_VERSION}"
  HEDDLE_CUDA_HOME="${HEDDLE_CUDA_HOME}"
  HEDDLE_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
