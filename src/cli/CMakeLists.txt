find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(gen7)
add_subdirectory(resources)

add_executable(heddle Cache.cpp Cc.cpp Check.cpp CommandLines.cpp Compile.cpp CompileEffects.cpp
  CompileRequest.cpp CompileShaders.cpp Debug.cpp Devices.cpp Env.cpp Environment.cpp Main.cpp
  ModelTables.cpp Profile.cpp Reflect.cpp Render.cpp ReportFile.cpp Run.cpp Supervised.cpp
  Telling.cpp)
target_link_libraries(heddle PRIVATE heddle-cc heddle-check-reports heddle-device heddle-frontend-glsl
  heddle-frontend-cross heddle-frontend-hlsl heddle-render
  heddle-gen7-cli heddle-profile-reports CLI11::CLI11 heddle-resources nlohmann_json::nlohmann_json)

add_executable(nvcc Nvcc.cpp)
add_executable(heddle-link Link.cpp)
target_link_libraries(heddle-link PRIVATE heddle-support)
set_target_properties(nvcc heddle-link PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/bin)
add_dependencies(heddle heddle-link heddle-sdk nvcc)
