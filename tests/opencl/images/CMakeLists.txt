heddle_opencl_test(images THROUGH_SPIRV -*Sweep.* ENGINES vector reference SWEEPS)
