# Heddle's own cuda.h gives the driver API's types. Nothing links a driver.
heddle_component(heddle-device-nvidia
  SOURCES Choice.cpp Driver.cpp Gpu.cpp GpuMemory.cpp GpuModule.cpp GpuProperties.cpp GpuQueue.cpp
    GpuSharing.cpp GpuVirtualMemory.cpp Lane.cpp Marker.cpp NvidiaDevice.cpp Transfers.cpp
  USES heddle-device-cpu)
target_include_directories(heddle-device-nvidia PRIVATE ${PROJECT_SOURCE_DIR}/sdk/cuda)
