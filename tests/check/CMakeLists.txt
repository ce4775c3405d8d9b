# Each program in a folder here is a test of `heddle check`. run_case.py says how to write one.

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu */*.cpp)
foreach(case IN LISTS cases)
  heddle_add_test(check/${case} LABELS check COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/run_case.py $<TARGET_FILE:heddle> ${CMAKE_CURRENT_SOURCE_DIR}/${case})
endforeach()
