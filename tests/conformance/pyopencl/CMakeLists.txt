set(environment ${HEDDLE_TEST_DIR}/pyopencl-environment)
heddle_add_test(pyopencl-install TIMEOUT 1800
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${Python3_EXECUTABLE} ${environment})
set_tests_properties(pyopencl-install PROPERTIES FIXTURES_SETUP pyopencl)

# test_get_info ends by reading Image.image, which this PyOpenCL lacks. It spares Intel's runtime and
# PoCL that part by their vendors' names.
set(run ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${environment}/cache PYOPENCL_TEST=heddle
  $<TARGET_FILE:heddle> run ${environment}/bin/python -m pytest --quiet -rsfE
  --deselect test/test_wrapper.py::test_get_info)
heddle_add_test(pyopencl-quick COMMAND ${run} test_wrapper.py test_enqueue_copy.py)
heddle_add_test(pyopencl COMMAND ${run} LABELS conformance TIMEOUT 7200)
set_tests_properties(pyopencl-quick pyopencl PROPERTIES
  FIXTURES_REQUIRED pyopencl WORKING_DIRECTORY ${environment}/test)
