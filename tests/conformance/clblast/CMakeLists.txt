set(run $<TARGET_FILE:heddle> run --engine vector
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_clblast.py)
heddle_add_test(clblast-quick COMMAND ${run} xaxpy xdot)
heddle_add_test(clblast COMMAND ${run} LABELS conformance TIMEOUT 7200)
