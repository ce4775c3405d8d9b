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
// A promoted variable, or field, of which some value is gone gets no home, as that would show an
// earlier one.

#include "compiler/debug/Debugging.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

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

AllocaInst *createHome(Function &function, Type *type) {
  return new AllocaInst(type, 0, "", function.getEntryBlock().begin());
}

/// It belongs to no line.
void storeBefore(Instruction *place, Value *value, Value *home) {
  new StoreInst(value, home, place->getIterator());
}

void homeAddress(Function &function, DbgVariableRecord &record) {
  Value *address = record.getAddress();
  if (!isa_and_nonnull<Argument, GetElementPtrInst, AddrSpaceCastInst>(address))
    return;
  auto *computed = dyn_cast<Instruction>(address);
  Instruction *place = computed ? computed->getNextNode() : &function.getEntryBlock().front();
  Value *home = createHome(function, address->getType());
  storeBefore(place, address, home);
  record.replaceVariableLocationOp(address, home);
  record.setExpression(DIExpression::prepend(record.getExpression(), DIExpression::DerefBefore));
}

/// Whether its value is the very bytes of the variable, or of its fragment.
bool isStorable(const DbgVariableRecord &record, const DataLayout &layout) {
  const DIExpression::FragmentInfo part = record.getFragmentOrEntireVariable();
  return record.isDbgValue() && !record.isKillLocation() && !record.hasArgList() &&
         !record.getExpression()->isComplex() && part.OffsetInBits % 8 == 0 &&
         layout.getTypeStoreSizeInBits(record.getValue()->getType()) == part.SizeInBits;
}

/// `records` are those of one fragment, or of a whole variable.
void homeFragment(Function &function, ArrayRef<DbgVariableRecord *> records) {
  // A variable that is declared without a value begins with none.
  const ArrayRef values = records.drop_while(std::mem_fn(&DbgVariableRecord::isKillLocation));
  if (values.empty() || !all_of(values, [&](const DbgVariableRecord *one) {
        return isStorable(*one, function.getDataLayout());
      }))
    return;
  DbgVariableRecord &first = *values.front();
  AllocaInst *home = createHome(function, first.getValue()->getType());
  for (DbgVariableRecord *record : values) {
    Value *value = record->getValue();
    home->setAlignment(
        std::max(home->getAlign(), function.getDataLayout().getABITypeAlign(value->getType())));
    storeBefore(record->getMarker()->MarkedInstr, value, home);
  }
  DbgVariableRecord::createDVRDeclare(home, first.getVariable(), first.getExpression(),
                                      first.getDebugLoc(), first);
}

void homeValues(Function &function, const Records &records) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, Records> fragments;
  for (DbgVariableRecord *record : records) {
    const DIExpression::FragmentInfo part = record->getFragmentOrEntireVariable();
    fragments[{part.startInBits(), part.endInBits()}].push_back(record);
  }
  const auto overlap = [](const auto &low, const auto &high) {
    return low.first.second > high.first.first;
  };
  if (std::ranges::adjacent_find(fragments, overlap) == fragments.end())
    for (const Records &fragment : make_second_range(fragments))
      homeFragment(function, fragment);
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
    else
      homeAddress(function, *records.front());
  }
}

} // namespace heddle
