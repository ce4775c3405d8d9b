heddle_opencl_test(api)
