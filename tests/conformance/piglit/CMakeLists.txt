set(run $<TARGET_FILE:heddle> run ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_piglit.py)
heddle_add_test(piglit-quick COMMAND ${run} --only "^(api|custom|program@build)@")
heddle_add_test(piglit COMMAND ${run} LABELS conformance TIMEOUT 7200)
