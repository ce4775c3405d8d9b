// Functions: their parameters, blocks, branches and calls.

#include "compiler/spirv/BuiltinCall.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using Section = Assembler::Section;

Type *pointeeOf(const Argument &parameter) {
  if (Type *copied = parameter.getPointeeInMemoryValueType())
    return copied;
  Type *declared = parameter.getParent()->getCallingConv() == CallingConv::SPIR_KERNEL
                       ? declaredPointee(parameter)
                       : nullptr;
  return declared ? declared : Type::getInt8Ty(parameter.getContext());
}

spv::FunctionControlMask controlOf(const Function &function) {
  using enum spv::FunctionControlMask;
  if (function.hasFnAttribute(Attribute::AlwaysInline))
    return Inline;
  // clang adds noinline to all that it is told not to optimise.
  return function.hasFnAttribute(Attribute::NoInline) && !function.hasOptNone() ? DontInline
                                                                                : MaskNone;
}

StringRef nameOf(const Argument &parameter) {
  const MDNode *names = parameter.getParent()->getMetadata("kernel_arg_name");
  return names ? cast<MDString>(names->getOperand(parameter.getArgNo()))->getString()
               : parameter.getName();
}

} // namespace

Id Writer::idOf(const Function &function) {
  Id &id = functionIds[&function];
  if (id == 0)
    id = assembler.newId();
  return id;
}

void Writer::writeParameter(Words &out, const Argument &parameter, Type *pointee) {
  const Object object{assembler.newId(), parameter.getType(), pointee};
  objects[&parameter] = object;
  append(out, Op::OpFunctionParameter, {typeOf(object.type, pointee), object});
  assembler.name(object, nameOf(parameter));
  if (object.type->getScalarType()->isHalfTy())
    assembler.require(Capability::Float16);

  using Meaning = spv::FunctionParameterAttribute;
  static constexpr std::pair<Attribute::AttrKind, Meaning> attributes[] = {
      {Attribute::ZExt, Meaning::Zext},       {Attribute::SExt, Meaning::Sext},
      {Attribute::ByVal, Meaning::ByVal},     {Attribute::StructRet, Meaning::Sret},
      {Attribute::NoAlias, Meaning::NoAlias},
  };
  for (const auto &[attribute, meaning] : attributes)
    if (parameter.hasAttribute(attribute) && !object.type->isIntegerTy(1))
      assembler.decorate(object, Decoration::FuncParamAttr, meaning);
  if (parameter.hasByValAttr() && parameter.getParamAlign())
    assembler.decorate(object, Decoration::Alignment, Lo_32(parameter.getParamAlign()->value()));
}

void Writer::writeFunction(const Function &function) {
  present = nullptr;
  if (function.isVarArg())
    refuse("'" + function.getName() + "', a function with variable arguments");
  const Id id = idOf(function);
  const Id result = typeOf(function.getReturnType());
  Operands signature = result;
  for (const Argument &parameter : function.args())
    signature.add(typeOf(parameter.getType(), pointeeOf(parameter)));

  Words &out = assembler[function.isDeclaration() ? Section::Declarations : Section::Definitions];
  append(out, Op::OpFunction,
         {result, id, controlOf(function), assembler.type(Op::OpTypeFunction, signature)});
  assembler.name(id, function.getName());
  if (function.getCallingConv() != CallingConv::SPIR_KERNEL)
    writeLinkage(id, function);
  for (const Argument &parameter : function.args())
    writeParameter(out, parameter, pointeeOf(parameter));

  blocks.clear();
  incoming.clear();
  // In this order a block follows those that dominate it, and only a phi uses what comes later.
  if (!function.isDeclaration())
    for (const BasicBlock *block : ReversePostOrderTraversal(&function))
      blocks[block].label = assembler.newId();
  for (const BasicBlock *block : blocks.keys())
    writeBlock(*block);
  body = nullptr;
  for (auto &[block, words] : blocks) {
    for (const PHINode &phi : block->phis())
      append(words.head, Op::OpPhi, {typeOf(phi.getType()), objectOf(&phi), incoming[&phi]});
    append(out, Op::OpLabel, words.label);
    append_range(out, words.head);
    append_range(out, words.body);
  }
  append(out, Op::OpFunctionEnd, {});
}

void Writer::writeBlock(const BasicBlock &block) {
  body = &blocks[&block].body;
  line = nullptr;
  for (const Instruction &instruction : block) {
    if (isa<PHINode>(instruction)) {
      objects[&instruction] = {assembler.newId(), instruction.getType(), types.getInt8Ty()};
      continue;
    }
    present = &instruction;
    writeLine(instruction);
    if (instruction.isTerminator()) {
      writeTerminator(instruction);
    } else {
      const Object object = writeInstruction(instruction);
      objects[&instruction] = object;
    }
  }
}

void Writer::writeLine(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc().get();
  if (!withLines || !location || location == line || location->getLine() == 0)
    return;
  line = location;
  append(*body, Op::OpLine,
         {assembler.string(line->getFilename()), line->getLine(), line->getColumn()});
}

void Writer::writeTerminator(const Instruction &terminator) {
  const BasicBlock *block = terminator.getParent();
  const auto label = [&](const BasicBlock *target) { return blocks[target].label; };
  SmallPtrSet<const BasicBlock *, 4> seen;
  for (const BasicBlock *next : successors(block))
    if (seen.insert(next).second)
      for (const PHINode &phi : next->phis()) {
        const Object value = stored(phi.getIncomingValueForBlock(block));
        incoming[&phi].add({value, label(block)});
      }

  if (seen.size() == 1) {
    append(*body, Op::OpBranch, label(*seen.begin()));
  } else if (const auto *branch = dyn_cast<BranchInst>(&terminator)) {
    append(*body, Op::OpBranchConditional,
           {objectOf(branch->getCondition()), label(branch->getSuccessor(0)),
            label(branch->getSuccessor(1))});
  } else if (const auto *choice = dyn_cast<SwitchInst>(&terminator)) {
    const bool isWide = choice->getCondition()->getType()->isIntegerTy(64);
    const Object selector =
        resize(objectOf(choice->getCondition()), types.getIntNTy(isWide ? 64 : 32));
    Operands operands{selector, label(choice->getDefaultDest())};
    for (const auto &each : choice->cases()) {
      const std::uint64_t value = each.getCaseValue()->getZExtValue();
      operands.add(isWide ? Operands(Lo_32(value), Hi_32(value)) : Operands(Lo_32(value)));
      operands.add(label(each.getCaseSuccessor()));
    }
    append(*body, Op::OpSwitch, operands);
  } else if (isa<UnreachableInst>(terminator)) {
    append(*body, Op::OpUnreachable, {});
  } else if (!isa<ReturnInst>(terminator)) {
    refuse("a jump to a computed label");
  } else if (terminator.getNumOperands() == 0) {
    append(*body, Op::OpReturn, {});
  } else {
    append(*body, Op::OpReturnValue, stored(terminator.getOperand(0)));
  }
}

Object Writer::writeCall(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee)
    refuse(call.isInlineAsm() ? "inline assembly" : "a call through a pointer");
  if (isBuiltin(*callee))
    return writeBuiltin(*this, call);
  Operands operands = idOf(*callee);
  for (const auto [argument, parameter] : zip(call.args(), callee->args())) {
    const Object object = objectOf(argument);
    operands.add(object.type->isPointerTy() ? pointTo(object, pointeeOf(parameter)) : object);
  }
  return emit(Op::OpFunctionCall, call.getType(), operands);
}

} // namespace heddle::spirv::out
