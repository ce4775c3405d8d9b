#include "compiler/spirv/BuiltinCall.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

std::optional<opencl::MangledFunction> describe(const Function &function) {
  const StringRef symbol = function.getName();
  if (function.isIntrinsic())
    return {{Intrinsic::getBaseName(function.getIntrinsicID()).str(), {}}};
  if (symbol == "printf" || symbol.starts_with("__"))
    return {{symbol.str(), {}}};
  return opencl::demangleBuiltin(symbol, function.getContext());
}

const Spelling *spellingOf(StringRef name) {
  for (const ArrayRef<Spelling> family :
       {mathsSpellings(), syncSpellings(), groupSpellings(), imageSpellings(), enqueueSpellings()})
    for (const Spelling &row : family)
      if (row.name.ends_with("*") ? name.starts_with(row.name.drop_back()) : name == row.name)
        return &row;
  return nullptr;
}

} // namespace

unsigned BuiltinCall::size() const {
  return instruction.arg_size() - instruction.hasStructRetAttr();
}

const Value *BuiltinCall::argument(unsigned index) const {
  if (index >= size())
    refuse();
  return instruction.getArgOperand(index + instruction.hasStructRetAttr());
}

bool BuiltinCall::isSigned(unsigned index) const {
  return index < function.parameters.size() && function.parameters[index].isSigned;
}

Object BuiltinCall::operator[](unsigned index) const {
  const Object object = writer.objectOf(argument(index));
  if (!object.type->isPointerTy())
    return object;
  Type *pointee = index < function.parameters.size() ? function.parameters[index].pointee : nullptr;
  return writer.pointTo(object, pointee ? pointee : writer.types.getInt8Ty());
}

Operands BuiltinCall::from(unsigned first) const {
  Operands operands;
  for (const unsigned index : seq(first, size()))
    operands.add((*this)[index]);
  return operands;
}

Object BuiltinCall::truthOf(unsigned index) const {
  const Object value = (*this)[index];
  return writer.emit(Op::OpINotEqual, truthFor(value.type), {value, writer.number(value.type, 0)});
}

Object BuiltinCall::test(Op op, const Operands &operands) const {
  return writer.resize(writer.emit(op, truthFor(result), operands), result, result->isVectorTy());
}

void BuiltinCall::refuse() const { writer.refuse("the built-in function '" + function.name + "'"); }

bool isBuiltin(const Function &function) {
  if (!function.isDeclaration())
    return false;
  const std::optional<opencl::MangledFunction> described = describe(function);
  return described && (function.isIntrinsic() || spellingOf(described->name));
}

Object writeBuiltin(Writer &writer, const CallInst &instruction) {
  BuiltinCall call{writer, instruction, *describe(*instruction.getCalledFunction())};
  const Spelling *row = spellingOf(call.function.name);
  if (!row)
    call.refuse();
  call.suffix = StringRef(call.function.name).drop_front(row->name.rtrim('*').size());
  return row->write(call);
}

} // namespace heddle::spirv::out
