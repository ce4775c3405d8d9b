file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Clang(Output|Plugin).cpp$")
heddle_llvm_component(heddle-frontend-opencl SOURCES ${sources} USES heddle-kernel)

# The clang that loads it has all that it calls.
add_library(heddle-opencl-plugin MODULE ClangOutput.cpp ClangPlugin.cpp)
target_include_directories(heddle-opencl-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
