set(compare ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
  --heddle ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle --reproducers ${PROJECT_BINARY_DIR}/random)
set(faults ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/faults.py)

heddle_add_test(random-kernels COMMAND ${compare} --count 90)
heddle_add_test(random-kernels-5000 COMMAND ${compare} --count 5000 LABELS conformance TIMEOUT 14400)
heddle_add_test(random-kernels-via-ptx COMMAND ${compare} --via-ptx --first 90 --count 20)
heddle_add_test(random-kernels-via-ptx-1000 COMMAND ${compare} --via-ptx --count 1000
  LABELS conformance TIMEOUT 14400)
heddle_add_test(random-kernels-checked COMMAND ${compare} --check --first 110 --count 20)
heddle_add_test(random-kernels-checked-1000 COMMAND ${compare} --check --count 1000
  LABELS conformance TIMEOUT 14400)
heddle_add_test(planted-faults COMMAND ${faults} --scratch ${PROJECT_BINARY_DIR}/faults
  LABELS conformance TIMEOUT 14400)
