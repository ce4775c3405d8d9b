heddle_component(heddle-gen7-isa
  SOURCES Assembler.cpp Compaction.cpp Disassembler.cpp Encoding.cpp Instruction.cpp
    InstructionParser.cpp MessageNames.cpp OperandParser.cpp Rules.cpp Scanner.cpp
  USES heddle-support)
