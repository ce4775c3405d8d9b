// Before:
//   writePtx(call, "op $0, [$1], $2;")   with   %r = call <2 x float> @f(ptr %p, i32 4)
// After:
//   %r = call {float, float} asm "op {$0, $1}, [$2], 4;", "=f,=f,l"(ptr %p)

#include "compiler/Vectors.h"
#include "compiler/nvptx/Lowering.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace heddle::nvptx {
namespace {

StringRef constraintOf(const Type *type) {
  if (type->isFloatTy() || type->isDoubleTy())
    return type->isFloatTy() ? "f" : "d";
  if (type->isPointerTy() || type->isIntegerTy(64))
    return "l";
  if (type->isIntegerTy(1))
    return "b";
  return type->getPrimitiveSizeInBits() <= 16 ? "h" : "r";
}

unsigned registersOf(const Type *type) { return type->isVoidTy() ? 0 : lengthOf(type); }

/// Adds the registers of a value, and returns how the statement names them.
std::string addRegisters(SmallVectorImpl<std::string> &constraints, const Type *type,
                         StringRef direction) {
  SmallVector<std::string> names;
  for (unsigned element = 0; element < registersOf(type); ++element) {
    names.push_back("$" + utostr(constraints.size()));
    constraints.push_back((direction + constraintOf(type->getScalarType())).str());
  }
  return type->isVectorTy() ? "{" + join(names, ", ") + "}" : join(names, "");
}

std::string substitute(StringRef text, ArrayRef<std::string> names) {
  std::string result;
  while (text.contains('$')) {
    auto [before, after] = text.split('$');
    std::size_t index = 0;
    if (after.consumeInteger(10, index) || index >= names.size())
      internalError("an operation's PTX names an operand that it lacks");
    result += (before + names[index]).str();
    text = after;
  }
  return result + text.str();
}

} // namespace

Value *writePtx(CallInst &call, const Twine &text, Type *result, ArrayRef<Value *> operands) {
  IRBuilder<> builder(&call);
  SmallVector<std::string> constraints;
  SmallVector<std::string> names{addRegisters(constraints, result, "=")};
  SmallVector<Value *> arguments;
  for (Value *operand : operands) {
    if (const auto *constant = dyn_cast<ConstantInt>(operand);
        constant && constant->getBitWidth() > 1) {
      names.push_back(itostr(constant->getSExtValue()));
      continue;
    }
    names.push_back(addRegisters(constraints, operand->getType(), ""));
    for (unsigned element = 0; element < lengthOf(operand->getType()); ++element)
      arguments.push_back(operand->getType()->isVectorTy()
                              ? builder.CreateExtractElement(operand, element)
                              : operand);
  }

  const Function &callee = *call.getCalledFunction();
  const bool isPure = callee.doesNotAccessMemory() && !callee.isConvergent();
  if (!callee.doesNotAccessMemory() && !callee.onlyAccessesInaccessibleMemory())
    constraints.emplace_back("~{memory}");
  const SmallVector<Type *> results(registersOf(result), result->getScalarType());
  const SmallVector<Type *> parameters(map_range(arguments, std::mem_fn(&Value::getType)));
  auto *type = FunctionType::get(results.size() > 1 ? StructType::get(call.getContext(), results)
                                                    : result->getScalarType(),
                                 parameters, false);
  CallInst *statement = builder.CreateCall(
      InlineAsm::get(type, substitute(text.str(), names), join(constraints, ","), !isPure),
      arguments);
  statement->setMemoryEffects(callee.getMemoryEffects());
  for (const Attribute::AttrKind kind :
       {Attribute::Convergent, Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoReturn})
    if (callee.hasFnAttribute(kind))
      statement->addFnAttr(kind);
  if (!result->isVectorTy())
    return statement;

  Value *vector = PoisonValue::get(result);
  for (unsigned element = 0; element < results.size(); ++element)
    vector = builder.CreateInsertElement(
        vector, results.size() > 1 ? builder.CreateExtractValue(statement, element) : statement,
        element);
  return vector;
}

Value *writePtx(CallInst &call, const Twine &text) {
  return writePtx(call, text, call.getType(), SmallVector<Value *>(call.args()));
}

} // namespace heddle::nvptx
