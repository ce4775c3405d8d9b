file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
heddle_llvm_component(heddle-frontend-opencl SOURCES ${sources} USES heddle-kernel)
