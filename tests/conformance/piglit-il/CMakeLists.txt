heddle_add_test(piglit-il LABELS conformance TIMEOUT 7200
  COMMAND $<TARGET_FILE:heddle> run ${CMAKE_COMMAND} -E env
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../piglit
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_piglit_il.py
    $<TARGET_FILE:opencl-through-spirv>)
