# Each example checks its own result.

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cu)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  heddle_add_test(examples/${name} COMMAND heddle run --engine vector ${example})
  heddle_add_test(examples/${name}/checked COMMAND heddle check --engine vector ${example})
endforeach()
