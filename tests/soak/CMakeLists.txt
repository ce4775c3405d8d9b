# The soak, and the kills that use it. docs/development.md has their rules.

find_package(OpenCL REQUIRED)
find_package(Vulkan REQUIRED)

set(built ${CMAKE_CURRENT_BINARY_DIR}/Kernels.o)
add_custom_command(OUTPUT Kernels.o DEPENDS Kernels.cu Kernels.h Episode.h
  COMMAND heddle cc -std=c++20 -O2 -Xcompiler -fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cu
    -o Kernels.o)
foreach(shader IN ITEMS advance.comp advance.vert advance.frag)
  add_custom_command(OUTPUT ${shader}.spv DEPENDS ${shader}
    COMMAND heddle compile ${CMAKE_CURRENT_SOURCE_DIR}/${shader} -o ${shader}.spv)
  list(APPEND built ${CMAKE_CURRENT_BINARY_DIR}/${shader}.spv)
endforeach()

heddle_test_program(soak-test
  SOURCES CudaClient.cpp Episode.cpp Footprint.cpp Main.cpp OpenClClient.cpp VulkanClient.cpp ${built}
  USES heddle-cudart heddle-cuda heddle-nvrtc heddle-support OpenCL::OpenCL Vulkan::Vulkan)
target_include_directories(soak-test SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/sdk/cuda)
target_compile_definitions(soak-test PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(soak-test PRIVATE -Wno-missing-field-initializers)
add_dependencies(soak-test product)

heddle_test_program(cache-audit SOURCES Audit.cpp USES heddle-support)

function(add_soak name)
  heddle_add_test(soak/${name} ${ARGN})
  set_property(TEST soak/${name} APPEND PROPERTY ENVIRONMENT HEDDLE_TUNE=on)
endfunction()

set(soak heddle run --gpus 2 $<TARGET_FILE:soak-test>)
add_soak(small COMMAND ${soak} 20000)
add_soak(million COMMAND ${soak} 1000000 LABELS conformance TIMEOUT 3600)
add_soak(nvidia COMMAND heddle run --device nvidia $<TARGET_FILE:soak-test> 20000 --no-vulkan
  LABELS nvidia)
set_property(TEST soak/nvidia APPEND PROPERTY
  ENVIRONMENT HEDDLE_NVIDIA_DRIVER=$<TARGET_FILE:heddle-cuda>)
add_soak(sees-leaks COMMAND ${soak} 400 --leak)
set(leaks "descriptors grew.*threads grew")
if(NOT HEDDLE_SANITIZE)
  set(leaks "heap KiB grew.*resident KiB grew.*mappings grew.*${leaks}")
endif()
set_tests_properties(soak/sees-leaks PROPERTIES PASS_REGULAR_EXPRESSION ${leaks})

set(kills ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/kills.py ${PROJECT_BINARY_DIR})
add_soak(kills COMMAND ${kills} 3)
add_soak(many-kills COMMAND ${kills} 30 1 LABELS conformance TIMEOUT 3600)
