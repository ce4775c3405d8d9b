# Each .cu here is a self-checking program for three devices. It also runs under the checker, which
# must find nothing unless the program faults on purpose, and under the profiler.

file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  set(name peers/${stem})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${stem})
  heddle_add_test(${name}/build LABELS cuda
    COMMAND heddle cc -I ${PROJECT_SOURCE_DIR}/tests/cuda ${source} -lcuda -lOpenCL
      -o ${program})
  set_tests_properties(${name}/build PROPERTIES FIXTURES_SETUP ${name})
  set(commands run profile)
  if(NOT stem STREQUAL "failures")
    list(APPEND commands check)
  endif()
  foreach(command IN LISTS commands)
    set(options --gpus 3)
    if(command STREQUAL "check")
      list(APPEND options --no-leaks)
    endif()
    heddle_add_test(${name}/${command} LABELS cuda COMMAND heddle ${command} ${options} ${program})
    set_tests_properties(${name}/${command} PROPERTIES FIXTURES_REQUIRED ${name})
  endforeach()
endforeach()
