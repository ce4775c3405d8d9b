function(heddle_mpi_test name)
  heddle_add_test(mpi/${name} LABELS mpi ${ARGN} COMMAND ${CMAKE_COMMAND} -E env
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli TEST_BUILD=${PROJECT_BINARY_DIR}
    TEST_LINK_FLAG=${HEDDLE_SANITIZER_FLAG}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endfunction()

heddle_mpi_test(ranks)
heddle_mpi_test(nccl)
# Many containers forbid namespaces.
heddle_mpi_test(machines conformance)

set(nccl ${PROJECT_SOURCE_DIR}/src/api/nccl)
heddle_fuzz_target(fuzz-nccl-link
  SOURCES ../fuzz/NcclLink.cpp ${nccl}/Call.cpp ${nccl}/Link.cpp ${nccl}/Problem.cpp ${nccl}/Sockets.cpp
  USES heddle-cudacore)
