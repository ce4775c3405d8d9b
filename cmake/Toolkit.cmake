# Lays out CUDA_HOME as build tools expect a toolkit. Sdk.cmake fills its include folder.
#
#   bin/            nvcc, heddle, and the linker that build tools start
#   lib64/, lib/    each library under the names that linkers and loaders ask for
#   lib64/stubs/    the same for LIBRARY_PATH, whose folders CMake leaves out of run paths
#   nvvm/libdevice  empty; CMake knows a toolkit by it
#   targets/        include and lib again, for Meson

set(HEDDLE_TOOLKIT ${PROJECT_BINARY_DIR}/${HEDDLE_CUDA_HOME})
cmake_path(RELATIVE_PATH PROJECT_BINARY_DIR BASE_DIRECTORY ${HEDDLE_TOOLKIT}/bin
  OUTPUT_VARIABLE HEDDLE_TOOLKIT_TO_ROOT)

file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/bin ${HEDDLE_TOOLKIT}/lib64/stubs
  ${HEDDLE_TOOLKIT}/nvvm/libdevice ${HEDDLE_TOOLKIT}/targets/x86_64-linux)
file(CREATE_LINK ${HEDDLE_TOOLKIT_TO_ROOT}/bin/heddle ${HEDDLE_TOOLKIT}/bin/heddle SYMBOLIC)
file(CREATE_LINK lib64 ${HEDDLE_TOOLKIT}/lib SYMBOLIC)
file(CREATE_LINK ../../lib64 ${HEDDLE_TOOLKIT}/targets/x86_64-linux/lib SYMBOLIC)
file(CREATE_LINK ../../include ${HEDDLE_TOOLKIT}/targets/x86_64-linux/include SYMBOLIC)
# Build tools start these from PATH, where they must not come to an installed toolkit's.
foreach(tool IN ITEMS __nvcc_device_query bin2c cuobjdump fatbinary nvdisasm nvlink nvprune ptxas)
  file(CREATE_LINK nvcc ${HEDDLE_TOOLKIT}/bin/${tool} SYMBOLIC)
endforeach()
# Projects with one optional use of it cannot be configured without this header.
file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/include/nvvm.h CONTENT
  "#error \"unsupported: Heddle has no <nvvm.h>; the program must do without it\"\n")
file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/nvvm/libdevice/README CONTENT
  "Build tools look for this folder. Heddle's device library is part of its compiler.\n")
file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/version.txt CONTENT "CUDA Version 12.8.0\n")
file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/version.json CONTENT
  "{\"cuda\": {\"name\": \"Heddle ${PROJECT_VERSION}\", \"version\": \"12.8.0\"}}\n")

file(GLOB_RECURSE wrappers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sdk
  ${PROJECT_SOURCE_DIR}/sdk/wrappers/*)
foreach(wrapper IN LISTS wrappers)
  configure_file(${PROJECT_SOURCE_DIR}/sdk/${wrapper} ${HEDDLE_TOOLKIT}/${wrapper} COPYONLY)
endforeach()

# The user's -I for an MPI comes before the include folder.
configure_file(${PROJECT_SOURCE_DIR}/sdk/cuda/mpi-ext.h ${HEDDLE_TOOLKIT}/wrappers/mpi-ext.h COPYONLY)

add_custom_target(heddle-toolkit ALL)

function(heddle_toolkit_archive file contents)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/lib64/${file} CONTENT "${contents}" @ONLY)
  file(CREATE_LINK ../${file} ${HEDDLE_TOOLKIT}/lib64/stubs/${file} SYMBOLIC)
endfunction()

# Host code of CUDA sources needs LLVM's OpenMP runtime. Debian's versions of it exclude each other,
# and any will do.
file(GLOB openmp_folders /usr/lib/llvm-*/lib/clang/*/include)
find_file(HEDDLE_OPENMP_HEADER omp.h PATHS ${openmp_folders} NO_DEFAULT_PATH REQUIRED)
configure_file(${HEDDLE_OPENMP_HEADER} ${HEDDLE_TOOLKIT}/openmp/omp.h COPYONLY)
heddle_toolkit_archive(libomp.so "INPUT(-l:libomp.so.5)\n")
# It serves GCC's objects as well. With both runtimes in a program, each would know only its own
# threads. GCC searches the last folder before its own.
heddle_toolkit_archive(libgomp.so "INPUT(-l:libomp.so.5 AS_NEEDED(-l:libgomp.so.1))\n")
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/stubs/x86_64-linux-gnu)
file(CREATE_LINK ../../libgomp.so ${HEDDLE_TOOLKIT}/lib64/stubs/x86_64-linux-gnu/libgomp.so SYMBOLIC)

# Gives lib64/libNAME.so its names in stubs, and offers it as -lNAME_static.
#
# A program that was linked statically has no run path, and yet must find the one shared library.
# So libNAME_static.a is a linker script that names a filter: a library with the same symbols, which
# the loader takes from the real one. As the filter has no soname, the program records its path.
function(heddle_toolkit_library target name)
  set(lib64 ${HEDDLE_TOOLKIT}/lib64)
  file(CREATE_LINK ../lib${name}.so ${lib64}/stubs/lib${name}.so SYMBOLIC)

  set(filter lib${name}-filter.so)
  add_custom_command(OUTPUT ${lib64}/${filter}
    COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:${target}> -DFILTER=${lib64}/${filter}
      -DNM=${CMAKE_NM} -DCC=${CMAKE_C_COMPILER}
      -P ${PROJECT_SOURCE_DIR}/cmake/MakeFilter.cmake
    DEPENDS ${target} ${PROJECT_SOURCE_DIR}/cmake/MakeFilter.cmake
    COMMENT "Making ${filter}"
    VERBATIM)
  add_custom_target(${name}-filter DEPENDS ${lib64}/${filter})
  add_dependencies(heddle-toolkit ${name}-filter)
  heddle_toolkit_archive(lib${name}_static.a "INPUT(AS_NEEDED(${filter}))\n")
  file(CREATE_LINK ../${filter} ${lib64}/stubs/${filter} SYMBOLIC)
  set_property(GLOBAL APPEND PROPERTY HEDDLE_TOOLKIT_LIBRARIES ${name})
endfunction()

# The toolkit's other libraries are empty archives. Projects often name libraries that they do not
# call, and a search for one must end here and not in an installed toolkit.
function(heddle_finish_toolkit)
  set(lacking cublas cublasLt cuda cudadevrt cufft cufftw cufile culibos cupti curand cusolver
    cusolverMg cusparse nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps
    nvJitLink nvblas nvfatbin nvidia-ml nvjpeg nvptxcompiler nvrtc nvrtc-builtins
    nvvm)
  get_property(present GLOBAL PROPERTY HEDDLE_TOOLKIT_LIBRARIES)
  foreach(name IN LISTS present)
    list(REMOVE_ITEM lacking ${name})
    file(REMOVE ${HEDDLE_TOOLKIT}/lib64/lib${name}.a ${HEDDLE_TOOLKIT}/lib64/stubs/lib${name}.a)
  endforeach()
  foreach(name IN LISTS lacking)
    heddle_toolkit_archive(lib${name}.a "!<arch>\n")
    heddle_toolkit_archive(lib${name}_static.a "!<arch>\n")
  endforeach()
endfunction()
cmake_language(DEFER CALL heddle_finish_toolkit)
