file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_component(heddle-check-host SOURCES ${sources} USES heddle-device heddle-device-cpu
  heddle-check-reporter)
