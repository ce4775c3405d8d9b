find_package(Threads REQUIRED)
foreach(package SPIRV-Tools SPIRV-Tools-opt SPIRV-Tools-link glslang)
  find_package(${package} CONFIG REQUIRED)
endforeach()

# Loaded on first use, so that no other command pays for glslang.
add_library(heddle-glsl MODULE Dialect.cpp Glslang.cpp Log.cpp Uniforms.cpp)
target_link_libraries(heddle-glsl PRIVATE heddle-module glslang::SPIRV glslang::glslang
  glslang::glslang-default-resource-limits SPIRV-Tools-link)
# As glslang itself is built.
target_compile_options(heddle-glsl PRIVATE -fno-rtti -ffunction-sections)
target_link_options(heddle-glsl PRIVATE LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
heddle_ship_licence(glslang /usr/share/doc/glslang-dev/copyright)

heddle_component(heddle-frontend-glsl SOURCES Glsl.cpp USES heddle-module)
add_dependencies(heddle-frontend-glsl heddle-glsl)
