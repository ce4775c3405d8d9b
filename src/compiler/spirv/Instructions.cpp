// The instructions of a block's body, and constant expressions.

#include "compiler/spirv/Writer.h"

using namespace llvm;

namespace heddle::spirv::out {
namespace {

struct Arithmetic {
  unsigned opcode;
  Op op;
  Op onTruths = Op::OpNop;
};

constexpr Arithmetic arithmetic[] = {
    {Instruction::Add, Op::OpIAdd},
    {Instruction::Sub, Op::OpISub},
    {Instruction::Mul, Op::OpIMul},
    {Instruction::UDiv, Op::OpUDiv},
    {Instruction::SDiv, Op::OpSDiv},
    {Instruction::URem, Op::OpUMod},
    {Instruction::SRem, Op::OpSRem},
    {Instruction::Shl, Op::OpShiftLeftLogical},
    {Instruction::LShr, Op::OpShiftRightLogical},
    {Instruction::AShr, Op::OpShiftRightArithmetic},
    {Instruction::And, Op::OpBitwiseAnd, Op::OpLogicalAnd},
    {Instruction::Or, Op::OpBitwiseOr, Op::OpLogicalOr},
    {Instruction::Xor, Op::OpBitwiseXor, Op::OpLogicalNotEqual},
    {Instruction::FNeg, Op::OpFNegate},
    {Instruction::FAdd, Op::OpFAdd},
    {Instruction::FSub, Op::OpFSub},
    {Instruction::FMul, Op::OpFMul},
    {Instruction::FDiv, Op::OpFDiv},
    {Instruction::FRem, Op::OpFRem},
};

constexpr std::pair<CmpInst::Predicate, Op> comparisons[] = {
    {CmpInst::ICMP_EQ, Op::OpIEqual},
    {CmpInst::ICMP_NE, Op::OpINotEqual},
    {CmpInst::ICMP_UGT, Op::OpUGreaterThan},
    {CmpInst::ICMP_UGE, Op::OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, Op::OpULessThan},
    {CmpInst::ICMP_ULE, Op::OpULessThanEqual},
    {CmpInst::ICMP_SGT, Op::OpSGreaterThan},
    {CmpInst::ICMP_SGE, Op::OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, Op::OpSLessThan},
    {CmpInst::ICMP_SLE, Op::OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, Op::OpFOrdEqual},
    {CmpInst::FCMP_ONE, Op::OpFOrdNotEqual},
    {CmpInst::FCMP_OGT, Op::OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, Op::OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, Op::OpFOrdLessThan},
    {CmpInst::FCMP_OLE, Op::OpFOrdLessThanEqual},
    {CmpInst::FCMP_ORD, Op::OpOrdered},
    {CmpInst::FCMP_UEQ, Op::OpFUnordEqual},
    {CmpInst::FCMP_UNE, Op::OpFUnordNotEqual},
    {CmpInst::FCMP_UGT, Op::OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, Op::OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, Op::OpFUnordLessThan},
    {CmpInst::FCMP_ULE, Op::OpFUnordLessThanEqual},
    {CmpInst::FCMP_UNO, Op::OpUnordered},
};

spv::FPFastMathModeMask modeOf(FastMathFlags flags) {
  using enum spv::FPFastMathModeMask;
  if (flags.isFast())
    return Fast;
  return (flags.noNaNs() ? NotNaN : MaskNone) | (flags.noInfs() ? NotInf : MaskNone) |
         (flags.noSignedZeros() ? NSZ : MaskNone) |
         (flags.allowReciprocal() ? AllowRecip : MaskNone);
}

Operands accessOf(const auto &access) {
  using enum spv::MemoryAccessMask;
  return {access.isVolatile() ? Aligned | Volatile : Aligned, Lo_32(access.getAlign().value())};
}

bool hasEmptyArray(Type *type) {
  return (type->isArrayTy() && type->getArrayNumElements() == 0) ||
         any_of(type->subtypes(), hasEmptyArray);
}

Operands listOf(const auto &numbers) {
  Operands list;
  for (const auto each : numbers)
    list.add(static_cast<std::uint32_t>(each));
  return list;
}

} // namespace

Object Writer::emit(Op op, Type *result, const Operands &operands, Type *pointee) {
  if (!pointee)
    pointee = types.getInt8Ty();
  if (result->isVoidTy() && op != Op::OpFunctionCall && op != Op::OpExtInst) {
    append(*body, op, operands);
    return {};
  }
  if (result->getScalarType()->isHalfTy())
    assembler.require(Capability::Float16);
  const Id type = typeOf(result, pointee);
  if (!body)
    return {assembler.constant(Op::OpSpecConstantOp, type, {op, operands}), result, pointee};
  const Id id = assembler.newId();
  append(*body, op, {type, id, operands});
  return {id, result, pointee};
}

Object Writer::pointTo(Object pointer, Type *pointee) {
  if (typeOf(pointer.pointee) == typeOf(pointee))
    return pointer;
  return emit(Op::OpBitcast, pointer.type, pointer, pointee);
}

Object Writer::toSpace(Object pointer, unsigned space) {
  const unsigned from = pointer.type->getPointerAddressSpace();
  if (from == space)
    return pointer;
  Type *result = types.getPtrTy(space);
  if (space == Generic && from != UniformConstant)
    return emit(Op::OpPtrCastToGeneric, result, pointer, pointer.pointee);
  if (from == Generic && space != UniformConstant)
    return emit(Op::OpGenericCastToPtr, result, pointer, pointer.pointee);
  const Object address = emit(Op::OpConvertPtrToU, types.getInt64Ty(), pointer);
  return emit(Op::OpConvertUToPtr, result, address, pointer.pointee);
}

Object Writer::stored(const Value *value) {
  const Object object = objectOf(value);
  return object.type->isPointerTy() ? pointTo(object, types.getInt8Ty()) : object;
}

Object Writer::load(Object pointer, Type *type) {
  return emit(Op::OpLoad, type, pointTo(pointer, type));
}

Object Writer::spread(Object value, unsigned count) {
  if (value.type->isVectorTy() || count == 1)
    return value;
  return emit(Op::OpCompositeConstruct, FixedVectorType::get(value.type, count),
              listOf(SmallVector<Id>(count, value)));
}

Object Writer::resize(Object integer, Type *type, bool isSigned) {
  if (integer.type == type)
    return integer;
  if (integer.type->isIntOrIntVectorTy(1))
    return fromTruth(integer, type, isSigned ? -1 : 1);
  if (!type->isIntOrIntVectorTy(1))
    return emit(isSigned ? Op::OpSConvert : Op::OpUConvert, type, integer);
  const Object bit = emit(Op::OpBitwiseAnd, integer.type, {integer, number(integer.type, 1)});
  return emit(Op::OpINotEqual, type, {bit, number(integer.type, 0)});
}

Object Writer::reinterpret(Object value, Type *type) {
  if (value.type == type)
    return value;
  if (!value.type->isTargetExtTy() && !type->isTargetExtTy())
    return emit(Op::OpBitcast, type, value);
  // No instruction gives the bits of an event or a queue, which OpenCL C can compare.
  const Object place = temporary(value.type);
  emit(Op::OpStore, types.getVoidTy(), {place, value});
  return load(place, type);
}

Object Writer::temporary(Type *type) {
  const Object variable{assembler.newId(), types.getPtrTy(Private), type};
  append(blocks.front().second.head, Op::OpVariable,
         {typeOf(variable.type, type), variable, spv::StorageClass::Function});
  return variable;
}

Object Writer::fromTruth(Object truth, Type *type, int whenTrue) {
  return emit(Op::OpSelect, type, {truth, number(type, whenTrue), number(type, 0)});
}

Object Writer::writeArithmetic(const Operator &operation) {
  const auto *row = std::ranges::find(arithmetic, operation.getOpcode(), &Arithmetic::opcode);
  Type *type = operation.getType();
  const bool isOnTruths = type->isIntOrIntVectorTy(1);
  if (row == std::end(arithmetic) || (isOnTruths && row->onTruths == Op::OpNop))
    refuse(Twine("the instruction '") + Instruction::getOpcodeName(operation.getOpcode()) + "'");
  Operands operands;
  for (const Value *operand : operation.operand_values())
    operands.add(objectOf(operand));
  const Object result = emit(isOnTruths ? row->onTruths : row->op, type, operands);
  if (const auto *real = dyn_cast<FPMathOperator>(&operation); real && row->op != Op::OpFNegate)
    if (const auto mode = modeOf(real->getFastMathFlags()); mode != decltype(mode)::MaskNone)
      assembler.decorate(result, Decoration::FPFastMathMode, mode);
  // Earlier versions need an extension for this, which a driver may lack.
  if (isa<OverflowingBinaryOperator>(operation) && body && assembler.version() >= 4 &&
      cast<OverflowingBinaryOperator>(operation).hasNoSignedWrap())
    assembler.decorate(result, Decoration::NoSignedWrap);
  return result;
}

Object Writer::writeCast(const Operator &operation) {
  Type *type = operation.getType();
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::AddrSpaceCast && isa<ConstantPointerNull>(operation.getOperand(0)))
    return objectOf(Constant::getNullValue(type));
  const Object value = objectOf(operation.getOperand(0));
  const auto widenTruth = [&](Type *integers) {
    return value.type->isIntOrIntVectorTy(1)
               ? resize(value, integers, opcode == Instruction::SIToFP)
               : value;
  };
  switch (opcode) {
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return resize(value, type, opcode == Instruction::SExt);
  case Instruction::FPTrunc:
  case Instruction::FPExt:
    return emit(Op::OpFConvert, type, value);
  case Instruction::FPToUI:
    return emit(Op::OpConvertFToU, type, value);
  case Instruction::FPToSI:
    return emit(Op::OpConvertFToS, type, value);
  case Instruction::UIToFP:
  case Instruction::SIToFP:
    return emit(opcode == Instruction::SIToFP ? Op::OpConvertSToF : Op::OpConvertUToF, type,
                widenTruth(value.type->getWithNewBitWidth(32)));
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
    return emit(Op::OpConvertPtrToU, type, value);
  case Instruction::IntToPtr:
    return emit(Op::OpConvertUToPtr, type, widenTruth(types.getInt64Ty()));
  case Instruction::AddrSpaceCast:
    return toSpace(value, type->getPointerAddressSpace());
  default:
    if (type->isIntOrIntVectorTy(1) || value.type->isIntOrIntVectorTy(1))
      refuse("a vector of bool");
    return reinterpret(value, type);
  }
}

Object Writer::writeComparison(const CmpInst &comparison) {
  const auto *row = std::ranges::find(comparisons, comparison.getPredicate(),
                                      &std::pair<CmpInst::Predicate, Op>::first);
  if (row == std::end(comparisons))
    return number(comparison.getType(), comparison.getPredicate() == CmpInst::FCMP_TRUE);
  Operands operands;
  for (const Value *operand : comparison.operand_values()) {
    Object object = objectOf(operand);
    if (object.type->isPointerTy())
      object = emit(Op::OpConvertPtrToU, types.getInt64Ty(), object);
    else if (object.type->isTargetExtTy())
      object = reinterpret(object, types.getInt64Ty());
    else if (object.type->isIntOrIntVectorTy(1))
      object = resize(object, object.type->getWithNewBitWidth(32), comparison.isSigned());
    operands.add(object);
  }
  return emit(row->second, comparison.getType(), operands);
}

Object Writer::writeAddress(const GEPOperator &address) {
  const Op op = address.isInBounds() ? Op::OpInBoundsPtrAccessChain : Op::OpPtrAccessChain;
  const Object base = objectOf(address.getPointerOperand());
  if (address.getNumIndices() == 0)
    return base;
  if (!hasEmptyArray(address.getSourceElementType())) {
    Operands operands = pointTo(base, address.getSourceElementType());
    for (const Value *index : address.indices())
      operands.add(objectOf(index));
    return emit(op, address.getType(), operands, address.getResultElementType());
  }

  SmallMapVector<Value *, APInt, 4> strides;
  APInt start(64, 0);
  address.collectOffset(code.getDataLayout(), 64, strides, start);
  Type *size = types.getInt64Ty();
  Object offset = number(size, start.getSExtValue());
  for (const auto &[index, stride] : strides) {
    const Object steps = resize(objectOf(index), size, true);
    const Object bytes = emit(Op::OpIMul, size, {steps, number(size, stride.getSExtValue())});
    offset = emit(Op::OpIAdd, size, {offset, bytes});
  }
  return emit(op, address.getType(), {pointTo(base, types.getInt8Ty()), offset});
}

Object Writer::writeAlloca(const AllocaInst &alloca) {
  if (!alloca.isStaticAlloca() || alloca.isArrayAllocation())
    refuse("private memory whose size is not that of a type");
  const Object variable = temporary(alloca.getAllocatedType());
  assembler.decorate(variable, Decoration::Alignment, Lo_32(alloca.getAlign().value()));
  return variable;
}

Object Writer::writeOperator(const Operator &operation) {
  if (const auto *address = dyn_cast<GEPOperator>(&operation))
    return writeAddress(*address);
  return Instruction::isCast(operation.getOpcode()) ? writeCast(operation)
                                                    : writeArithmetic(operation);
}

Object Writer::writeInstruction(const Instruction &instruction) {
  if (instruction.isAtomic())
    return writeAtomicInstruction(*this, instruction);
  Type *type = instruction.getType();
  const auto operand = [&](unsigned index) { return stored(instruction.getOperand(index)); };
  const auto knownLane = [&](unsigned index) -> std::optional<std::uint32_t> {
    const auto *lane = dyn_cast<ConstantInt>(instruction.getOperand(index));
    if (lane && lane->getValue().ult(widthOf(instruction.getOperand(0)->getType())))
      return lane->getZExtValue();
    return std::nullopt;
  };

  switch (instruction.getOpcode()) {
  case Instruction::Alloca:
    return writeAlloca(cast<AllocaInst>(instruction));
  case Instruction::Load:
    return emit(Op::OpLoad, type,
                {pointTo(objectOf(instruction.getOperand(0)), type),
                 accessOf(cast<LoadInst>(instruction))});
  case Instruction::Store: {
    const Object value = operand(0);
    return emit(Op::OpStore, type,
                {pointTo(objectOf(instruction.getOperand(1)), value.type), value,
                 accessOf(cast<StoreInst>(instruction))});
  }
  case Instruction::Call:
    return writeCall(cast<CallInst>(instruction));
  case Instruction::ICmp:
  case Instruction::FCmp:
    return writeComparison(cast<CmpInst>(instruction));
  case Instruction::Select:
    return emit(Op::OpSelect, type, {spread(operand(0), widthOf(type)), operand(1), operand(2)});
  case Instruction::Freeze:
    return objectOf(instruction.getOperand(0));
  case Instruction::ExtractElement:
    if (const auto lane = knownLane(1))
      return emit(Op::OpCompositeExtract, type, {operand(0), *lane});
    return emit(Op::OpVectorExtractDynamic, type, {operand(0), operand(1)});
  case Instruction::InsertElement:
    if (const auto lane = knownLane(2))
      return emit(Op::OpCompositeInsert, type, {operand(1), operand(0), *lane});
    return emit(Op::OpVectorInsertDynamic, type, {operand(0), operand(1), operand(2)});
  case Instruction::ShuffleVector:
    return emit(
        Op::OpVectorShuffle, type,
        {operand(0), operand(1), listOf(cast<ShuffleVectorInst>(instruction).getShuffleMask())});
  case Instruction::ExtractValue:
    return emit(Op::OpCompositeExtract, type,
                {operand(0), listOf(cast<ExtractValueInst>(instruction).indices())});
  case Instruction::InsertValue:
    return emit(Op::OpCompositeInsert, type,
                {operand(1), operand(0), listOf(cast<InsertValueInst>(instruction).indices())});
  default:
    return writeOperator(cast<Operator>(instruction));
  }
}

} // namespace heddle::spirv::out
