heddle_opencl_test(groups ENGINES vector reference SWEEPS USES fmt::fmt)
