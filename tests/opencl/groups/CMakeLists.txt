heddle_opencl_test(groups THROUGH_SPIRV -*Sweep.* ENGINES vector reference SWEEPS USES fmt::fmt)
