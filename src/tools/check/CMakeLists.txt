# The checker, which the device's library opens when HEDDLE_CHECK is set.

add_subdirectory(gen7)
add_subdirectory(host)
add_subdirectory(kernel)
add_subdirectory(mpi)
add_subdirectory(report)

add_library(heddle-check SHARED Annotations.cpp Entry.cpp)
target_link_libraries(heddle-check
  PRIVATE heddle-check-gen7 heddle-check-host heddle-check-kernel heddle-check-mpi
    heddle-check-reporter)
heddle_exports(heddle-check)
