# Other people's suites and programs, as their packages install them. Each folder here is one.

if(HEDDLE_SANITIZE)
  return() # They cannot load a sanitized library.
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
