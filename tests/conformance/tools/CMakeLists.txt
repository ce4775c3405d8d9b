# These programs report a failed call in their output, and end well all the same.

heddle_add_test(clinfo COMMAND heddle run clinfo --all-props)
set_tests_properties(clinfo PROPERTIES
  PASS_REGULAR_EXPRESSION "Device Name +Heddle.*ICD loader" FAIL_REGULAR_EXPRESSION ": error |heddle: ")

heddle_add_test(clpeak COMMAND heddle run --engine vector clpeak LABELS conformance TIMEOUT 7200)
set_tests_properties(clpeak PROPERTIES
  PASS_REGULAR_EXPRESSION "Kernel launch latency : [0-9]"
  FAIL_REGULAR_EXPRESSION "[Ss]kipped|Build Log|heddle: |\\(-[0-9]+\\)")
