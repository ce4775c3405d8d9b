# The installation's share folder: the manual page, the shells' completions and the CMake package.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(share ${PROJECT_BINARY_DIR}/share)

set(descriptions ${share}/man/man1/heddle.1 ${share}/bash-completion/completions/heddle
  ${share}/zsh/site-functions/_heddle)
add_custom_command(OUTPUT ${descriptions}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/describe_command.py
    $<TARGET_FILE:heddle> ${share}
  DEPENDS heddle describe_command.py completion.bash.in completion.zsh.in manual-end.roff
  COMMENT "Writing the manual page and the completions"
  VERBATIM)
add_custom_target(heddle-manual ALL DEPENDS ${descriptions})

configure_file(heddle-config.cmake ${share}/cmake/heddle/heddle-config.cmake COPYONLY)
write_basic_package_version_file(${share}/cmake/heddle/heddle-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
# `heddle env` makes CMake search the toolkit.
file(CREATE_LINK ../${HEDDLE_TOOLKIT_TO_ROOT}/share/cmake/heddle
  ${HEDDLE_TOOLKIT}/lib64/cmake/heddle SYMBOLIC)
