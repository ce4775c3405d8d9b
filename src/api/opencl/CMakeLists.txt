file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle-opencl SHARED ${sources})
target_link_libraries(heddle-opencl PRIVATE heddle-cc heddle-device heddle-images)
target_compile_options(heddle-opencl PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(heddle-opencl PRIVATE
  <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory> <mutex> <ranges>
  <unordered_map> <variant> <fmt/core.h>)
heddle_exports(heddle-opencl)

# The loader's folder of vendors. An installation can be moved, so its file holds no path, and the
# folder goes on LD_LIBRARY_PATH too. Through that link, $ORIGIN is this folder.
set(vendors ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/heddle/opencl)
file(WRITE ${vendors}/heddle.icd "libheddle-opencl.so\n")
file(CREATE_LINK ../../libheddle-opencl.so ${vendors}/libheddle-opencl.so SYMBOLIC)
set_target_properties(heddle-opencl PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
