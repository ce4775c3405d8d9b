# A kernel of IL has no text of its attributes, which one case asks for.
heddle_opencl_test(groups THROUGH_SPIRV -*Sweep.*:*.KernelsOfSeveralSizes*
  ENGINES vector reference SWEEPS USES fmt::fmt)
