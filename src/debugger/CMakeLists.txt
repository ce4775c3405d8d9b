# gdb's extension. `heddle debug` has gdb read load_heddle.py.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${PROJECT_BINARY_DIR}/lib/heddle/gdb/${script} COPYONLY)
endforeach()
