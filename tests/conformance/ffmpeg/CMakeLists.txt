heddle_add_test(ffmpeg LABELS conformance TIMEOUT 1800 COMMAND
  $<TARGET_FILE:heddle> run ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_filters.py)
