heddle_component(heddle-module
  SOURCES CompilerLibrary.cpp Container.cpp DeviceCode.cpp Module.cpp OpenClProgram.cpp Records.cpp
  USES heddle-support)
