# find_package(Heddle): runs a project's tests under `heddle check`.

get_filename_component(_heddle_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(Heddle_EXECUTABLE "${_heddle_folder}/../../../bin/heddle" ABSOLUTE)
unset(_heddle_folder)

if(NOT TARGET Heddle::heddle)
  add_executable(Heddle::heddle IMPORTED)
  set_target_properties(Heddle::heddle PROPERTIES IMPORTED_LOCATION "${Heddle_EXECUTABLE}")
endif()

# heddle_add_check_target(NAME [OPTIONS option...] [CTEST_OPTIONS option...])
#
# A target that runs the tests of this folder and those below it, and fails at a finding in any.
function(heddle_add_check_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;CTEST_OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "heddle_add_check_target: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  add_custom_target(${name}
    COMMAND Heddle::heddle check ${arg_OPTIONS} -- "${CMAKE_CTEST_COMMAND}" --output-on-failure
      --no-tests=error "$<$<BOOL:$<CONFIG>>:--build-config;$<CONFIG>>" ${arg_CTEST_OPTIONS}
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
endfunction()

# heddle_add_checked_test(NAME name [OPTIONS option...] COMMAND program-or-target [argument...] ...)
#
# As add_test, for a test that also fails at a finding.
function(heddle_add_checked_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg COMMAND_EXPAND_LISTS "NAME;WORKING_DIRECTORY"
    "OPTIONS;COMMAND;CONFIGURATIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: heddle_add_checked_test(NAME name [OPTIONS ...] COMMAND ...)")
  endif()
  # The call is written out, since passing a list on would drop empty arguments and split others.
  set(words "")
  set(keyword "")
  set(previous "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    set(word "${ARGV${index}}")
    if(word MATCHES "^(NAME|OPTIONS|COMMAND|WORKING_DIRECTORY|CONFIGURATIONS|COMMAND_EXPAND_LISTS)$")
      set(keyword "${word}")
    endif()
    if(previous MATCHES "^COMMAND$" AND TARGET "${word}")
      string(APPEND words " $<TARGET_FILE:${word}>")
    elseif(word MATCHES "^COMMAND$")
      string(APPEND words " COMMAND Heddle::heddle check \${arg_OPTIONS} --")
    elseif(NOT keyword MATCHES "^OPTIONS$")
      string(APPEND words " \"\${ARGV${index}}\"")
    endif()
    set(previous "${word}")
  endforeach()
  cmake_language(EVAL CODE "add_test(${words})")
endfunction()
