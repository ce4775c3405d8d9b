file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_component(heddle-check-mpi SOURCES ${sources} USES heddle-check-host)
