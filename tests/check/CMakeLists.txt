# Each program in a folder here is a test of `heddle check`. run_case.py says how to write one.

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu */*.cpp)
foreach(case IN LISTS cases)
  heddle_add_test(check/${case} LABELS check COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/run_case.py $<TARGET_FILE:heddle> ${CMAKE_CURRENT_SOURCE_DIR}/${case})
endforeach()

set(mutate ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/mutate.py $<TARGET_FILE:heddle>)
heddle_add_test(check/mutants LABELS check COMMAND ${mutate} Reduction.cu Scan.cl)
heddle_add_test(check/all-mutants LABELS conformance TIMEOUT 14400 COMMAND ${mutate} *.cu *.cl)
