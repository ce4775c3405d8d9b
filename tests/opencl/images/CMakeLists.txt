heddle_opencl_test(images ENGINES vector reference SWEEPS)
