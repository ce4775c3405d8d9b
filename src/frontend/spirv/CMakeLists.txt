find_path(HEDDLE_SPIRV_HEADERS spirv.hpp11 PATH_SUFFIXES spirv/unified1 REQUIRED)

# Writes the names of SPIR-V's numbers, which its headers do not offer as strings.
function(heddle_write_spirv_names output)
  set(kinds AddressingModel BuiltIn Capability ExecutionModel ExecutionMode MemoryModel Op
    StorageClass)
  list(JOIN kinds "|" kinds)
  set(enumerator "^ +Spv(${kinds})([A-Za-z0-9_]+) = ([0-9]+),$")
  file(STRINGS ${HEDDLE_SPIRV_HEADERS}/spirv.h core REGEX "${enumerator}")
  list(TRANSFORM core REPLACE "${enumerator}" "{Enumeration::\\1, \\3, \"\\2\"},\n")

  set(instruction "\"opname\" *: *(\"[a-z0-9_]+\"),[ \n]*\"opcode\" *: *([0-9]+)")
  file(READ ${HEDDLE_SPIRV_HEADERS}/extinst.opencl.std.100.grammar.json grammar)
  string(REGEX MATCHALL "${instruction}" extended "${grammar}")
  list(TRANSFORM extended REPLACE "${instruction}" "{Enumeration::OpenClStd, \\2, \\1},\n")

  string(JOIN "" rows ${extended} ${core})
  file(CONFIGURE OUTPUT ${output} CONTENT "${rows}")
endfunction()
heddle_write_spirv_names(${CMAKE_CURRENT_BINARY_DIR}/SpirVNames.inc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
heddle_llvm_component(heddle-frontend-spirv SOURCES ${sources} USES heddle-frontend-opencl)
target_include_directories(heddle-frontend-spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
