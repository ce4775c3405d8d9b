// The integer functions, with those of cl_khr_extended_bit_ops and cl_khr_integer_dot_product.

#include "frontend/opencl/builtins/Reals.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

bool isSigned(const Call &call) { return call.operands.front().isSigned; }

unsigned bitCount(const Call &call) { return call[0]->getType()->getScalarSizeInBits(); }

template <Intrinsic::ID ifSigned, Intrinsic::ID ifUnsigned = ifSigned>
Value *instruction(Call &call) {
  return call.builder.CreateIntrinsic(isSigned(call) ? ifSigned : ifUnsigned, call.result,
                                      valuesOf(call));
}

Value *lesser(Call &call, Value *a, Value *b) {
  return call.builder.CreateBinaryIntrinsic(isSigned(call) ? Intrinsic::smin : Intrinsic::umin, a,
                                            b);
}

Value *greater(Call &call, Value *a, Value *b) {
  return call.builder.CreateBinaryIntrinsic(isSigned(call) ? Intrinsic::smax : Intrinsic::umax, a,
                                            b);
}

Value *clamp(Call &call) { return lesser(call, greater(call, call[0], call[1]), call[2]); }

/// For an intrinsic that can be told to have no result at one input.
template <Intrinsic::ID id>
Value *everywhereDefined(Call &call) {
  return call.builder.CreateBinaryIntrinsic(id, call[0], call.builder.getFalse());
}

Value *magnitude(Call &call) {
  return isSigned(call) ? everywhereDefined<Intrinsic::abs>(call) : call[0];
}

Value *difference(Call &call) {
  Value *high = greater(call, call[0], call[1]);
  return call.builder.CreateSub(high, lesser(call, call[0], call[1]));
}

/// a + b is twice the bits that both have, plus those that one has.
template <bool roundsUp>
Value *average(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *differing = builder.CreateXor(call[0], call[1]);
  Value *half =
      isSigned(call) ? builder.CreateAShr(differing, 1) : builder.CreateLShr(differing, 1);
  return roundsUp ? builder.CreateSub(builder.CreateOr(call[0], call[1]), half)
                  : builder.CreateAdd(builder.CreateAnd(call[0], call[1]), half);
}

Value *doubled(Call &call, unsigned index, bool asSigned) {
  return call.builder.CreateIntCast(
      call[index], call[index]->getType()->getWithNewBitWidth(2 * bitCount(call)), asSigned);
}

Value *wideProduct(Call &call) {
  Value *first = doubled(call, 0, isSigned(call));
  return call.builder.CreateMul(first, doubled(call, 1, isSigned(call)));
}

Value *highProduct(Call &call) {
  return call.builder.CreateTrunc(call.builder.CreateLShr(wideProduct(call), bitCount(call)),
                                  call.result);
}

/// Operands beyond 24 bits have a result of the implementation's choosing. With the whole product,
/// an index has the form that it has in CUDA.
Value *lowProduct(Call &call) { return call.builder.CreateMul(call[0], call[1]); }

template <Value *(*product)(Call &)>
Value *andAdd(Call &call) {
  return call.builder.CreateAdd(product(call), call[2]);
}

Value *saturatingMultiplyAdd(Call &call) {
  Value *product = wideProduct(call);
  Value *sum = call.builder.CreateAdd(product, doubled(call, 2, isSigned(call)));
  const unsigned bits = bitCount(call);
  const APInt most = APInt::getLowBitsSet(2 * bits, isSigned(call) ? bits - 1 : bits);
  sum = lesser(call, sum, ConstantInt::get(sum->getType(), most));
  if (isSigned(call))
    sum = greater(call, sum, ConstantInt::get(sum->getType(), ~most));
  return call.builder.CreateTrunc(sum, call.result);
}

Value *rotate(Call &call) {
  return call.builder.CreateIntrinsic(Intrinsic::fshl, call.result, {call[0], call[0], call[1]});
}

Value *upsample(Call &call) {
  Value *high = call.builder.CreateShl(doubled(call, 0, false), bitCount(call));
  return call.builder.CreateOr(high, doubled(call, 1, false));
}

/// The bits that a call's last two operands name: an offset and a count.
class Field {
public:
  explicit Field(Call &call)
      : builder(call.builder), type(call.result), offset(spread(call, call.operands.size() - 2)),
        count(spread(call, call.operands.size() - 1)) {}

  Value *insert(Value *base, Value *bits) {
    Value *place = shift(Instruction::Shl, ones(), offset);
    Value *changes = builder.CreateXor(base, shift(Instruction::Shl, bits, offset));
    return builder.CreateXor(base, builder.CreateAnd(changes, place));
  }

  Value *extract(Value *base) {
    Value *lowered = shift(Instruction::LShr, base, offset);
    return builder.CreateAnd(lowered, ones());
  }

  Value *extractSigned(Value *base) {
    Value *unused = builder.CreateSub(ConstantInt::get(type, type->getScalarSizeInBits()), count);
    Value *raised = shift(Instruction::Shl, shift(Instruction::LShr, base, offset), unused);
    return shift(Instruction::AShr, raised, unused);
  }

private:
  static Value *spread(Call &call, unsigned index) {
    Value *number = call.builder.CreateZExtOrTrunc(call[index], call.result->getScalarType());
    return call.result->isVectorTy() ? call.builder.CreateVectorSplat(widthOf(call.result), number)
                                     : number;
  }

  /// In the kernel form a long shift moves every bit out, but the builder would fold it to poison.
  Value *shift(Instruction::BinaryOps operation, Value *bits, Value *distance) {
    return builder.Insert(BinaryOperator::Create(operation, bits, distance));
  }

  Value *ones() {
    return builder.CreateNot(shift(Instruction::Shl, Constant::getAllOnesValue(type), count));
  }

  IRBuilder<> &builder;
  Type *type;
  Value *offset;
  Value *count;
};

Value *insertField(Call &call) { return Field(call).insert(call[0], call[1]); }
Value *extractField(Call &call) { return Field(call).extract(call[0]); }
Value *extractSignedField(Call &call) { return Field(call).extractSigned(call[0]); }

/// A third operand is added with saturation.
Value *dotProduct(Call &call) {
  IRBuilder<> &builder = call.builder;
  const auto extended = [&](const Operand &operand) {
    return builder.CreateIntCast(
        operand.value, operand.value->getType()->getWithNewType(call.result), operand.isSigned);
  };
  Value *first = extended(call.operands[0]);
  Value *sum = nullptr;
  for (Value *product : elementsOf(builder, builder.CreateMul(first, extended(call.operands[1]))))
    sum = sum ? builder.CreateAdd(sum, product) : product;
  if (call.operands.size() == 2)
    return sum;
  if (call[2]->getType() != call.result)
    call.refuse();
  const bool hasSign = call.operands[0].isSigned || call.operands[1].isSigned;
  return builder.CreateBinaryIntrinsic(hasSign ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, sum,
                                       call[2]);
}

template <bool firstIsSigned, bool secondIsSigned>
Value *packedDotProduct(Call &call) {
  Type *bytes = FixedVectorType::get(call.builder.getInt8Ty(), 4);
  call.operands[0] = {call.builder.CreateBitCast(call[0], bytes), firstIsSigned};
  call.operands[1] = {call.builder.CreateBitCast(call[1], bytes), secondIsSigned};
  return dotProduct(call);
}

constexpr Builtin table[] = {
    {"abs", "II", magnitude},
    {"abs_diff", "III", difference},
    {"min", "IIi", instruction<Intrinsic::smin, Intrinsic::umin>},
    {"max", "IIi", instruction<Intrinsic::smax, Intrinsic::umax>},
    {"clamp", "IIii", clamp},
    {"add_sat", "III", instruction<Intrinsic::sadd_sat, Intrinsic::uadd_sat>},
    {"sub_sat", "III", instruction<Intrinsic::ssub_sat, Intrinsic::usub_sat>},
    {"hadd", "III", average<false>},
    {"rhadd", "III", average<true>},
    {"mul24", "NNN", lowProduct},
    {"mad24", "NNNN", andAdd<lowProduct>},
    {"mul_hi", "III", highProduct},
    {"mad_hi", "IIII", andAdd<highProduct>},
    {"mad_sat", "IIII", saturatingMultiplyAdd},
    {"clz", "II", everywhereDefined<Intrinsic::ctlz>},
    {"ctz", "II", everywhereDefined<Intrinsic::cttz>},
    {"popcount", "II", instruction<Intrinsic::ctpop>},
    {"rotate", "III", rotate},
    {"upsample", "UII", upsample},

    {"bit_reverse", "II", instruction<Intrinsic::bitreverse>},
    {"bitfield_insert", "IIIbb", insertField},
    {"bitfield_extract_unsigned", "IIbb", extractField},
    {"bitfield_extract_signed", "IIbb", extractSignedField},

    {"dot", "bII", dotProduct},
    {"dot_acc_sat", "bIIb", dotProduct},
    {"dot_4x8packed_uu_uint", "bww", packedDotProduct<false, false>},
    {"dot_4x8packed_us_int", "bww", packedDotProduct<false, true>},
    {"dot_4x8packed_su_int", "bww", packedDotProduct<true, false>},
    {"dot_4x8packed_ss_int", "bww", packedDotProduct<true, true>},
    {"dot_acc_sat_4x8packed_uu_uint", "bwwb", packedDotProduct<false, false>},
    {"dot_acc_sat_4x8packed_us_int", "bwwb", packedDotProduct<false, true>},
    {"dot_acc_sat_4x8packed_su_int", "bwwb", packedDotProduct<true, false>},
    {"dot_acc_sat_4x8packed_ss_int", "bwwb", packedDotProduct<true, true>},
};

} // namespace

ArrayRef<Builtin> integerBuiltins() { return table; }

} // namespace heddle::opencl
