# Each example checks its own result.

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cu
  ${PROJECT_SOURCE_DIR}/examples/*.br)
foreach(example IN LISTS examples)
  cmake_path(GET example FILENAME name)
  string(REGEX REPLACE "\\.cu$" "" name ${name})
  heddle_add_test(examples/${name} COMMAND heddle run --engine vector ${example})
  heddle_add_test(examples/${name}/checked COMMAND heddle check --engine vector ${example})
endforeach()

add_executable(example-histogram ${PROJECT_SOURCE_DIR}/examples/opencl/histogram.c)
target_link_libraries(example-histogram PRIVATE OpenCL)
set_target_properties(example-histogram PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
heddle_add_test(examples/opencl/histogram
  COMMAND heddle check --engine vector $<TARGET_FILE:example-histogram>)

foreach(name IN ITEMS heat scene)
  add_executable(example-${name} ${PROJECT_SOURCE_DIR}/examples/opengl/${name}.c)
  target_link_libraries(example-${name} PRIVATE EGL GL m)
  set_target_properties(example-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  heddle_add_test(examples/opengl/${name} COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/compare_picture.py $<TARGET_FILE:heddle> $<TARGET_FILE:example-${name}>)
endforeach()
