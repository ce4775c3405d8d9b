# What it does not define, dlsym finds in the stand-in.
add_library(strict-driver MODULE StrictDriver.cpp)
target_include_directories(strict-driver SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/sdk/cuda)
target_link_libraries(strict-driver PRIVATE -Wl,--no-as-needed heddle-stand-in)
set_target_properties(strict-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TEST_DIR})
