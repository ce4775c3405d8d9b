# LLVM, for the kernel form, the front ends and the compiler alone.

# Its package complains of libraries that only its static form needs.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
unset(CMAKE_MESSAGE_LOG_LEVEL)

add_library(heddle-llvm INTERFACE)
target_include_directories(heddle-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(heddle-llvm INTERFACE LLVM)
if(HEDDLE_SANITIZE MATCHES "address")
  # LLVM's inline allocators would poison memory that its uninstrumented library then hands out.
  target_compile_definitions(heddle-llvm INTERFACE
    __asan_poison_memory_region=__asan_unpoison_memory_region)
endif()

# A folder of src/ that includes LLVM. They all share the kernel form's precompiled header.
function(heddle_llvm_component name)
  heddle_component(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC heddle-llvm)
  # Without a time stamp in the precompiled header, ccache can reuse what was built with it.
  target_compile_options(${name} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  if(name STREQUAL "heddle-kernel")
    target_precompile_headers(${name} PRIVATE
      <fmt/format.h>
      <llvm/Analysis/LoopInfo.h>
      <llvm/Analysis/ValueTracking.h>
      <llvm/IR/Dominators.h>
      <llvm/IR/IRBuilder.h>
      <llvm/IR/InstIterator.h>
      <llvm/IR/IntrinsicInst.h>
      <llvm/IR/Module.h>
      <llvm/IR/PatternMatch.h>
      <llvm/Transforms/Utils/BasicBlockUtils.h>
      <llvm/Transforms/Utils/Cloning.h>
      <llvm/Transforms/Utils/Local.h>)
  else()
    target_precompile_headers(${name} REUSE_FROM heddle-kernel)
  endif()
endfunction()
