# Puts the headers that users' programs include into the build tree.

set(cuda_include ${PROJECT_BINARY_DIR}/${HEDDLE_CUDA_HOME}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sdk
  ${PROJECT_SOURCE_DIR}/sdk/cuda/* ${PROJECT_SOURCE_DIR}/sdk/brook/* ${PROJECT_SOURCE_DIR}/sdk/Cg/*)

# Brook's and Cg's lie among CUDA's, where every source finds them as <brook/...> and <Cg/...>.
set(sdk_files)
foreach(source IN LISTS headers)
  string(REGEX REPLACE "^cuda/" "" header ${source})
  add_custom_command(OUTPUT ${cuda_include}/${header}
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/sdk/${source} ${cuda_include}/${header}
    DEPENDS ${PROJECT_SOURCE_DIR}/sdk/${source}
    COMMENT "Copying ${header}"
    VERBATIM)
  list(APPEND sdk_files ${cuda_include}/${header})
endforeach()
add_custom_target(heddle-sdk ALL DEPENDS ${sdk_files})

# Headers of NVIDIA's toolkit that Heddle lacks. Including one says so by name, and never reaches a
# copy in the system's folders.
foreach(header IN ITEMS
    cublasXt.h cudaGL.h cuda_occupancy.h cudnn.h cufftw.h cufile.h cupti.h
    curand_mtgp32_host.h cusolverDn.h cusolverSp.h cusparse.h cusparse_v2.h npp.h nppi.h npps.h
    nvfunctional nvjpeg.h nvml.h)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${HEDDLE_CUDA_HOME}/unsupported/${header} CONTENT
    "#error \"unsupported: Heddle has no <${header}>; the program must do without it\"\n")
endforeach()

# Parts of cuda_runtime.h that programs also include by their own names.
foreach(header IN ITEMS
    common_functions.h crt/common_functions.h crt/device_functions.h crt/host_config.h
    crt/host_defines.h crt/math_functions.h cuda_device_runtime_api.h device_double_functions.h
    host_config.h sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h
    sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h
    sm_60_atomic_functions.h sm_61_intrinsics.h
    cuda_surface_types.h cuda_texture_types.h surface_functions.h surface_indirect_functions.h
    texture_fetch_functions.h texture_indirect_functions.h)
  file(CONFIGURE OUTPUT ${cuda_include}/${header} CONTENT "#include <cuda_runtime.h>\n")
endforeach()
