// Gives each variable a home in its function's frame, where a debugger finds it at any time, also
// while its thread is suspended.
//
// Before:
//   #dbg_declare(ptr %pair, "pair")                ; an argument
//   #dbg_value(i32 %next, "count")                 ; promoted, as the checker needs it
// After:
//   store ptr %pair, ptr %first
//   #dbg_declare(ptr %first, "pair", DW_OP_deref)
//   store i32 %next, ptr %second
//   #dbg_declare(ptr %second, "count")
//
// A promoted variable of which some value is gone gets no home, as that would show an earlier one.

#include "compiler/debug/Debugging.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace heddle {
namespace {

using Records = SmallVector<DbgVariableRecord *>;

/// Address spaces mean nothing to the host's debugger.
DIExpression *withoutAddressSpace(DIExpression *expression) {
  unsigned space = 0;
  const DIExpression *rest = DIExpression::extractAddressClass(expression, space);
  return DIExpression::get(expression->getContext(),
                           rest ? rest->getElements() : ArrayRef<std::uint64_t>());
}

void homeAddress(DbgVariableRecord &record, Argument &address) {
  BasicBlock &entry = address.getParent()->getEntryBlock();
  IRBuilder<> builder(&entry, entry.begin());
  builder.SetCurrentDebugLocation({});
  Value *home = builder.CreateAlloca(address.getType());
  builder.CreateStore(&address, home);
  record.replaceVariableLocationOp(&address, home);
  record.setExpression(DIExpression::prepend(record.getExpression(), DIExpression::DerefBefore));
}

/// Whether its value is the very bytes of the variable, or of its fragment.
bool isStorable(const DbgVariableRecord &record, const DataLayout &layout) {
  const DIExpression::FragmentInfo part = record.getFragmentOrEntireVariable();
  return record.isDbgValue() && !record.isKillLocation() && !record.hasArgList() &&
         !record.getExpression()->isComplex() && part.OffsetInBits % 8 == 0 &&
         layout.getTypeStoreSizeInBits(record.getValue()->getType()) == part.SizeInBits;
}

void homeValues(Function &function, const Records &records) {
  const DataLayout &layout = function.getDataLayout();
  const auto isStored = [&](const DbgVariableRecord *one) { return isStorable(*one, layout); };
  // A variable that is declared without a value begins with none.
  const ArrayRef values = ArrayRef(records).drop_until(isStored);
  const auto comesLater = [&](const DbgVariableRecord *unset) {
    return unset->isKillLocation() && any_of(values, [&](const DbgVariableRecord *value) {
             return value->getFragment() == unset->getFragment();
           });
  };
  DbgVariableRecord &first = *records.front();
  if (const std::optional<std::uint64_t> bits = first.getVariable()->getSizeInBits();
      bits && all_of(values, isStored) &&
      all_of(ArrayRef(records).drop_back(values.size()), comesLater)) {
    IRBuilder<> builder(&function.getEntryBlock().front());
    builder.SetCurrentDebugLocation({});
    Value *home = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), *bits / 8));
    for (DbgVariableRecord *record : values) {
      builder.SetInsertPoint(record->getMarker()->MarkedInstr);
      builder.SetCurrentDebugLocation({});
      const std::uint64_t offset = record->getFragmentOrEntireVariable().OffsetInBits / 8;
      builder.CreateAlignedStore(record->getValue(),
                                 builder.CreateConstGEP1_64(builder.getInt8Ty(), home, offset),
                                 Align());
    }
    DbgVariableRecord::createDVRDeclare(home, first.getVariable(),
                                        DIExpression::get(function.getContext(), {}),
                                        first.getDebugLoc(), first);
  }
  for (DbgVariableRecord *record : records)
    record->eraseFromParent();
}

} // namespace

void homeVariables(Function &function) {
  MapVector<DebugVariableAggregate, Records> variables;
  for (Instruction &instruction : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      record.setExpression(withoutAddressSpace(record.getExpression()));
      variables[DebugVariableAggregate(&record)].push_back(&record);
    }
  for (const Records &records : make_second_range(variables)) {
    if (!all_of(records, std::mem_fn(&DbgVariableRecord::isDbgDeclare)))
      homeValues(function, records);
    else if (auto *address = dyn_cast_or_null<Argument>(records.front()->getAddress()))
      homeAddress(*records.front(), *address);
  }
}

} // namespace heddle
