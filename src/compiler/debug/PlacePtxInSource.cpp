// Moves a PTX function that has `.loc` lines wholly into its source. PTX names no function for what
// was inlined, so the front end has it inlined in itself, and a backtrace would repeat its name.
//
// Before:
//   define void @k() !dbg (ptx:7)
//     store ...  !dbg (ptx:7)                                       ; receives an argument
//     fadd ...   !dbg (cuda_fp16.h:90, inlined at a.cu:3, inlined at a.cu:12)
// After:
//   define void @k() !dbg (a.cu:3)
//     store ...
//     fadd ...   !dbg (a.cu:3)

#include "compiler/debug/Debugging.h"
#include "kernel/UsersCode.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {

void placePtxInSource(Function &function) {
  if (!function.getSubprogram())
    return;
  const DISubprogram &ptx = *function.getSubprogram();
  if (ptx.getUnit()->getSourceLanguage().getName() != dwarf::DW_LANG_C)
    return;
  const auto isInSource = [&](const Instruction &instruction) {
    const DILocation *place = instruction.getDebugLoc().get();
    return place && place->getLine() != 0 && place->getFile() != ptx.getFile();
  };
  const auto first = find_if(instructions(function), isInSource);
  if (first == inst_end(function))
    return;

  LLVMContext &context = function.getContext();
  const DILocation *start = first->getDebugLoc().get();
  while (start->getInlinedAt())
    start = start->getInlinedAt();
  DISubprogram *source =
      DISubprogram::getDistinct(context, start->getFile(), ptx.getName(), "", start->getFile(),
                                start->getLine(), ptx.getType(), start->getLine(), nullptr, 0, 0,
                                ptx.getFlags(), ptx.getSPFlags(), ptx.getUnit());
  function.setSubprogram(source);
  for (Instruction &instruction : instructions(function)) {
    if (!isInSource(instruction)) {
      // A call must have some place.
      instruction.setDebugLoc(isa<CallInst>(instruction) ? DILocation::get(context, 0, 0, source)
                                                         : nullptr);
      continue;
    }
    const DILocation *place = usersLocation(instruction.getDebugLoc());
    instruction.setDebugLoc(
        DILocation::get(context, place->getLine(), place->getColumn(),
                        DILexicalBlockFile::get(context, source, place->getFile(), 0)));
  }
}

} // namespace heddle
