heddle_opencl_test(language ENGINES vector reference)
