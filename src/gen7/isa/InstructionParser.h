// Parses one instruction, and fills in what its text leaves out.

#pragma once

#include "gen7/isa/Assembler.h"
#include "gen7/isa/Encoding.h"
#include "gen7/isa/OperandParser.h"

namespace heddle::gen7 {

struct BranchTarget {
  std::string label;
  std::int64_t instructions = 0; ///< Of 16 bytes, where there is no label.
  SourcePlace place;
};

struct Statement {
  Instruction instruction;
  std::optional<Encoded> raw;
  std::vector<BranchTarget> targets;
  std::vector<Assembly::Warning> warnings;
  std::uint32_t offset = 0;
  SourcePlace place;
};

/// `defaultSize` is the execution size of one that states none, or 0 if it must.
void parseInstruction(Scanner &scanner, OperandParser &operands, bool advanced,
                      unsigned defaultSize, Statement &statement);

} // namespace heddle::gen7
