#include "frontend/hlsl/Intrinsics.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;
using Where = Intrinsic::Where;
using A = Arguments &;

template <typename... More>
Value apply(GLSLstd450 op, const Value &first, const More &...more) {
  return first.maker->extended(op, first.type, {first, more...});
}

GLSLstd450 choose(const Value &value, GLSLstd450 floating, GLSLstd450 integer, GLSLstd450 natural) {
  const Scalar scalar = value.type->scalar;
  return isFloating(scalar) ? floating : scalar == Scalar::Int ? integer : natural;
}

template <GLSLstd450 Op>
Value function(A a) {
  if (a.list.size() == 1)
    return apply(Op, a[0]);
  return a.list.size() == 2 ? apply(Op, a[0], a[1]) : apply(Op, a[0], a[1], a[2]);
}

template <spv::Op Op>
Value instruction(A a) {
  return a.values.instruction(Op, a.result, {a[0]});
}

template <spv::Op Op>
Value exactDerivative(A a) {
  a.values.module.require(spv::CapabilityDerivativeControl);
  return instruction<Op>(a);
}

Value select(const Value &condition, const Value &yes, const Value &no) {
  return yes.maker->select(condition, yes, no);
}
Value dot(const Value &x, const Value &y) { return x.maker->dot(x, y); }
Value sqrt(const Value &x) { return apply(GLSLstd450Sqrt, x); }
Value floor(const Value &x) { return apply(GLSLstd450Floor, x); }
Value abs(const Value &x) {
  return x.type->scalar == Scalar::Uint
             ? x
             : apply(isFloating(x.type->scalar) ? GLSLstd450FAbs : GLSLstd450SAbs, x);
}
// Direct3D's minimum and maximum pass over a NaN.
Value min(const Value &x, const Value &y) {
  return apply(choose(x, GLSLstd450NMin, GLSLstd450SMin, GLSLstd450UMin), x, y);
}
Value max(const Value &x, const Value &y) {
  return apply(choose(x, GLSLstd450NMax, GLSLstd450SMax, GLSLstd450UMax), x, y);
}
Value saturate(const Value &x) { return apply(GLSLstd450NClamp, x, x.like(0), x.like(1)); }
Value length(const Value &x) { return x.type->numbers == 1 ? abs(x[0]) : sqrt(dot(x, x)); }

Value reduce(Operator op, const Value &value) {
  Values &values = *value.maker;
  const Value truths = value.as(Scalar::Bool);
  if (truths.type->is(Kind::Vector) && truths.type->numbers > 1 && !values.isConstant(truths))
    return values.instruction(op == Operator::Or ? spv::OpAny : spv::OpAll,
                              scalarType(Scalar::Bool), {truths});
  std::vector<Value> leaves;
  values.flatten(truths, leaves);
  for (const Value &leaf : std::span(leaves).subspan(1))
    leaves[0] = values.binary(op, leaves[0], leaf);
  return leaves[0];
}

Value clip(A a) {
  discardIf(reduce(Operator::Or, a[0] < 0));
  return {};
}

Value cross(A a) {
  static constexpr unsigned yzx[] = {1, 2, 0};
  const auto turn = [&](const Value &vector) { return a.values.swizzle(vector, yzx); };
  return turn(a[0] * turn(a[1]) - turn(a[0]) * a[1]);
}

Value refract(A a) {
  const Value cosine = dot(a[0], a[1]);
  const Value square = 1 - a[2] * a[2] * (1 - cosine * cosine);
  return select(square < 0, a[0].like(0), a[0] * a[2] - a[1] * (a[2] * cosine + sqrt(square)));
}

Value lit(A a) {
  const Value zero = a[0].like(0);
  const Value isLit = a.values.binary(Operator::And, a[0] > 0, a[1] > 0);
  return a.values.join(a.result,
                       {zero.like(1), max(a[0], zero),
                        select(isLit, apply(GLSLstd450Pow, a[1], a[2]), zero), zero.like(1)});
}

Value sign(A a) { return (a[0] > 0).as(a.result->scalar) - (a[0] < 0).as(a.result->scalar); }

Value lerp(A a) { return a[0] + a[2] * (a[1] - a[0]); }

/// Perlin's gradient noise, from -1 to 1 and 0 at whole coordinates. Neither language fixes its
/// pattern.
Value noise(A a) {
  const unsigned axes = a[0].type->numbers;
  const Value cell = floor(a[0]);
  const Value within = a[0] - cell;
  const Value weights = within * within * within * (within * (within * 6 - 15) + 10);
  const Value whole = cell.as(Scalar::Int).as(Scalar::Uint);
  std::vector<Value> corners;
  for (unsigned corner = 0; corner < 1U << axes; ++corner) {
    Value hash = a.values.word(0x9e3779b9);
    for (unsigned axis = 0; axis < axes; ++axis) {
      hash = (hash + whole[axis] + (corner >> axis & 1)) * 0x2c1b3c6d;
      hash = a.values.binary(Operator::BitXor, hash, hash >> 15);
    }
    hash = hash * 0x297a2d39;
    Value sum = within[0].like(0);
    for (unsigned axis = 0; axis < axes; ++axis)
      sum = sum + (((hash >> (24 - 8 * axis)) & 255).as(Scalar::Float) / 127.5 - 1) *
                      (within[axis] - (corner >> axis & 1));
    corners.push_back(sum);
  }
  for (unsigned axis = 0; axis < axes; ++axis)
    for (unsigned pair = 0; pair < 1U << (axes - axis - 1); ++pair)
      corners[pair] =
          corners[2 * pair] + weights[axis] * (corners[2 * pair + 1] - corners[2 * pair]);
  return corners[0] * (2.0 / axes);
}

Value smoothstep(A a) {
  const Value t = saturate((a[2] - a[0]) / (a[1] - a[0]));
  return t * t * (3 - 2 * t);
}

Value pow(A a) {
  // Both languages' compilers multiply out small whole powers, so a negative base works with them.
  std::vector<Value> exponents;
  if (a.values.isConstant(a[1]))
    a.values.flatten(a[1], exponents);
  const auto isFirst = [&](const Value &each) { return each.id == exponents[0].id; };
  if (!exponents.empty() && std::ranges::all_of(exponents, isFirst))
    for (int whole = 0; whole <= 8; ++whole)
      if (a.values.numberOf(exponents[0]) == whole) {
        Value product = whole == 0 ? a[0].like(1) : a[0];
        for (int i = 1; i < whole; ++i)
          product = product * a[0];
        return product;
      }
  return apply(GLSLstd450Pow, a[0], a[1]);
}

Value round(A a) {
  return a.language == Language::Cg ? floor(a[0] + 0.5) : apply(GLSLstd450RoundEven, a[0]);
}

Value frexp(A a) {
  const Value bits = a.values.bitcast(a[0], Scalar::Uint);
  const Value isZero = a.values.binary(Operator::Equal, a[0], a[0].like(0));
  a[1] = select(isZero, a[0].like(0), ((bits >> 23) & 255).as(a[0].type->scalar) - 126);
  return select(isZero, a[0], a.values.bitcast((bits & 0x807fffff) | 0x3f000000, Scalar::Float));
}

Value eachComponent(A a, const auto &meaning) {
  if (a.result->is(Kind::Scalar))
    return meaning(a[0]);
  return a.values.build(a.result, [&](unsigned i) { return meaning(a[0][i]); });
}

Value halfToFloat(A a) {
  return eachComponent(a, [&](const Value &bits) {
    return a.values.extended(GLSLstd450UnpackHalf2x16, vectorType(Scalar::Float, 2), {bits})[0];
  });
}

Value floatToHalf(A a) {
  return eachComponent(a, [&](const Value &number) {
    return a.values.extended(
        GLSLstd450PackHalf2x16, scalarType(Scalar::Uint),
        {a.values.join(vectorType(Scalar::Float, 2), {number, number.like(0)})});
  });
}

Value wordsToDouble(A a) {
  const auto pack = [&](unsigned i) {
    return a.values.extended(GLSLstd450PackDouble2x32, scalarType(Scalar::Double),
                             {a.values.join(vectorType(Scalar::Uint, 2), {a[0][i], a[1][i]})});
  };
  return a.result->is(Kind::Scalar) ? pack(0) : a.values.build(a.result, pack);
}

Value doubleToWords(A a) {
  std::vector<Value> halves[2];
  for (unsigned i = 0; i < a[0].type->numbers; ++i) {
    const Value both =
        a.values.extended(GLSLstd450UnpackDouble2x32, vectorType(Scalar::Uint, 2), {a[0][i]});
    halves[0].push_back(both[0]);
    halves[1].push_back(both[1]);
  }
  for (unsigned half = 0; half < 2; ++half)
    a[1 + half] = a.values.join(withScalar(a[0].type, Scalar::Uint), halves[half]);
  return {};
}

template <Scalar To>
Value reinterpret(A a) {
  const Scalar from = a[0].type->scalar;
  return a.values.bitcast(from == Scalar::Bool     ? a[0].as(Scalar::Uint)
                          : from == Scalar::Double ? a[0].as(Scalar::Float)
                                                   : a[0],
                          To);
}

template <GLSLstd450 Op>
Value repack(A a) {
  Value operand = a[0];
  if (operand.type->numbers == 1)
    operand = a.values.bitcast(operand, Scalar::Uint);
  if (a.result->numbers > 1)
    return a.values.extended(Op, a.result, {operand});
  return a.values.bitcast(a.values.extended(Op, scalarType(Scalar::Uint), {operand}),
                          Scalar::Float);
}

Value transpose(const Value &matrix) {
  Values &values = *matrix.maker;
  const Type *type = matrixType(matrix.type->scalar, matrix.type->columns, matrix.type->rows);
  if (Values::isNativeMatrix(type) && !values.isConstant(matrix))
    return values.instruction(spv::OpTranspose, type, {matrix});
  return values.build(type, [&](unsigned row) {
    return values.build(type->element, [&](unsigned column) { return matrix[column][row]; });
  });
}

const Type *typeOfTranspose(std::vector<const Type *> &formals) {
  const Type *type = formals[0] =
      matrixType(formals[0]->scalar, formals[0]->rows, formals[0]->columns);
  return matrixType(type->scalar, type->columns, type->rows);
}

/// Of the matrix without the rows and the columns whose bits are set.
Value minor(const std::vector<Value> &cells, unsigned size, unsigned rows, unsigned columns) {
  const unsigned row = std::countr_one(rows);
  if (row >= size)
    return cells[0].like(1);
  const bool isLast = std::popcount(rows) + 1U == size;
  Value sum;
  for (unsigned column = 0, term = 0; column < size; ++column) {
    if (columns >> column & 1)
      continue;
    Value product = cells[row * size + column];
    if (!isLast)
      product = product * minor(cells, size, rows | 1 << row, columns | 1 << column);
    sum = term == 0 ? product : term % 2 ? sum - product : sum + product;
    ++term;
  }
  return sum;
}

Value determinant(A a) {
  std::vector<Value> cells;
  a.values.flatten(a[0], cells);
  return minor(cells, a[0].type->rows, 0, 0);
}

Value inverse(A a) {
  std::vector<Value> cells;
  a.values.flatten(a[0], cells);
  const unsigned size = a[0].type->rows;
  std::vector<Value> cofactors;
  for (unsigned row = 0; row < size; ++row)
    for (unsigned column = 0; column < size; ++column) {
      const Value value = minor(cells, size, 1 << column, 1 << row);
      cofactors.push_back((row + column) % 2 ? -value : value);
    }
  return a.values.join(a.result, cofactors) / minor(cells, size, 0, 0);
}

const Type *typeOfSquare(std::vector<const Type *> &formals) {
  return formals[0]->rows == formals[0]->columns ? formals[0] : nullptr;
}

const Type *typeOfDeterminant(std::vector<const Type *> &formals) {
  return typeOfSquare(formals) ? scalarType(formals[0]->scalar) : nullptr;
}

/// Where the inner sizes differ, the longer is cut.
const Type *typeOfProduct(std::vector<const Type *> &formals) {
  const Type *&left = formals[0];
  const Type *&right = formals[1];
  const Scalar scalar = left->scalar;
  if (left->is(Kind::Scalar) || right->is(Kind::Scalar))
    return left->is(Kind::Scalar) ? right : left;
  const bool leftIsMatrix = left->is(Kind::Matrix);
  const bool rightIsMatrix = right->is(Kind::Matrix);
  const unsigned inner = std::min(left->columns, rightIsMatrix ? right->rows : right->columns);
  left = leftIsMatrix ? matrixType(scalar, left->rows, inner) : vectorType(scalar, inner);
  right = rightIsMatrix ? matrixType(scalar, inner, right->columns) : vectorType(scalar, inner);
  if (leftIsMatrix && rightIsMatrix)
    return matrixType(scalar, left->rows, right->columns);
  if (leftIsMatrix || rightIsMatrix)
    return vectorType(scalar, leftIsMatrix ? left->rows : right->columns);
  return scalarType(scalar);
}

Value product(const Value &left, const Value &right, const Type *result) {
  Values &values = *left.maker;
  if (left.type->is(Kind::Scalar) || right.type->is(Kind::Scalar))
    return left * right;
  const bool leftIsMatrix = left.type->is(Kind::Matrix);
  const bool rightIsMatrix = right.type->is(Kind::Matrix);
  if (!leftIsMatrix && !rightIsMatrix)
    return dot(left, right);
  // SPIR-V sees each matrix transposed, so the operands change places.
  if ((!leftIsMatrix || Values::isNativeMatrix(left.type)) &&
      (!rightIsMatrix || Values::isNativeMatrix(right.type)) &&
      !(values.isConstant(left) && values.isConstant(right)))
    return values.instruction(!leftIsMatrix   ? spv::OpMatrixTimesVector
                              : rightIsMatrix ? spv::OpMatrixTimesMatrix
                                              : spv::OpVectorTimesMatrix,
                              result, {right, left});
  if (leftIsMatrix)
    return values.build(result,
                        [&](unsigned row) { return product(left[row], right, result->element); });
  Value sum = right[0] * left[0];
  for (unsigned row = 1; row < right.type->rows; ++row)
    sum = sum + right[row] * left[row];
  return sum;
}

constexpr unsigned groupMemory = spv::MemorySemanticsWorkgroupMemoryMask;
constexpr unsigned deviceMemory =
    unsigned{spv::MemorySemanticsUniformMemoryMask} | spv::MemorySemanticsImageMemoryMask;

template <unsigned Memory, bool Waits>
Value barrier(A a) {
  const Id scope = a.values.word(Memory == groupMemory ? spv::ScopeWorkgroup : spv::ScopeDevice).id;
  const Id semantics = a.values.word(Memory | spv::MemorySemanticsAcquireReleaseMask).id;
  if (Waits)
    a.values.module.emitVoid(spv::OpControlBarrier,
                             {a.values.word(spv::ScopeWorkgroup).id, scope, semantics});
  else
    a.values.module.emitVoid(spv::OpMemoryBarrier, {scope, semantics});
  return {};
}

/// The first argument is a pointer, with the type that it points to.
template <spv::Op Signed, spv::Op Unsigned = Signed>
Value atomic(A a) {
  const Scalar stored = a[0].type->scalar;
  const Id scope = a.values.word(spv::ScopeDevice).id;
  const Id relaxed = a.values.word(0).id;
  const bool compares = Signed == spv::OpAtomicCompareExchange;
  Words operands{a[0].id, scope, relaxed};
  if (compares)
    operands.insert(operands.end(), {relaxed, a.values.bitcast(a[2], stored).id});
  operands.push_back(a.values.bitcast(a[1], stored).id);
  const Scalar declared = a[1].type->scalar;
  const Id old = a.values.module.emit(declared == Scalar::Int ? Signed : Unsigned,
                                      a.values.typeOf(a[0].type), operands);
  if (a.list.size() > (compares ? 3 : 2))
    a.list.back() = a.values.bitcast(a.values.wrap(a[0].type, old), declared);
  return {};
}

Value restartStrip(A a) {
  a.values.module.emitVoid(spv::OpEndPrimitive);
  return {};
}

#define ATOMIC(name, ...)                                                                          \
  {name, "- &i1 i1", atomic<__VA_ARGS__>}, { name, "- &i1 i1 >i1", atomic<__VA_ARGS__> }

// Sorted by name.
// clang-format off
constexpr Intrinsic table[] = {
    {"AllMemoryBarrier", "-", barrier<groupMemory | deviceMemory, false>, Where::Compute},
    {"AllMemoryBarrierWithGroupSync", "-", barrier<groupMemory | deviceMemory, true>, Where::Compute},
    {"D3DCOLORtoUBYTE4", "I4 F4", [](A a) {
       return (a.values.swizzle(a[0], {{2, 1, 0, 3}}) * 255.001953).as(Scalar::Int); }},
    {"DeviceMemoryBarrier", "-", barrier<deviceMemory, false>},
    {"DeviceMemoryBarrierWithGroupSync", "-", barrier<deviceMemory, true>, Where::Compute},
    {"GroupMemoryBarrier", "-", barrier<groupMemory, false>, Where::Compute},
    {"GroupMemoryBarrierWithGroupSync", "-", barrier<groupMemory, true>, Where::Compute},
    ATOMIC("InterlockedAdd", spv::OpAtomicIAdd),
    ATOMIC("InterlockedAnd", spv::OpAtomicAnd),
    {"InterlockedCompareExchange", "- &i1 i1 i1 >i1", atomic<spv::OpAtomicCompareExchange>},
    {"InterlockedCompareStore", "- &i1 i1 i1", atomic<spv::OpAtomicCompareExchange>},
    ATOMIC("InterlockedExchange", spv::OpAtomicExchange),
    ATOMIC("InterlockedMax", spv::OpAtomicSMax, spv::OpAtomicUMax),
    ATOMIC("InterlockedMin", spv::OpAtomicSMin, spv::OpAtomicUMin),
    ATOMIC("InterlockedOr", spv::OpAtomicOr),
    ATOMIC("InterlockedXor", spv::OpAtomicXor),
    {"abs", "n* n*", [](A a) { return abs(a[0]); }},
    {"acos", "f* f*", function<GLSLstd450Acos>},
    {"all", "B1 am", [](A a) { return reduce(Operator::And, a[0]); }},
    {"any", "B1 am", [](A a) { return reduce(Operator::Or, a[0]); }},
    {"asdouble", "D* U* U*", wordsToDouble},
    {"asfloat", "F* a*", reinterpret<Scalar::Float>},
    {"asin", "f* f*", function<GLSLstd450Asin>},
    {"asint", "I* a*", reinterpret<Scalar::Int>},
    {"asuint", "U* a*", reinterpret<Scalar::Uint>},
    {"asuint", "- D* >U* >U*", doubleToWords},
    {"atan", "f* f*", function<GLSLstd450Atan>},
    {"atan", "f* f* f*", function<GLSLstd450Atan2>},
    {"atan2", "f* f* f*", function<GLSLstd450Atan2>},
    {"ceil", "r* r*", function<GLSLstd450Ceil>},
    {"clamp", "n* n* n* n*", [](A a) { return min(max(a[0], a[1]), a[2]); }},
    {"clip", "- fm", clip, Where::Fragment},
    {"cos", "f* f*", function<GLSLstd450Cos>},
    {"cosh", "f* f*", function<GLSLstd450Cosh>},
    {"countbits", "U* U*", instruction<spv::OpBitCount>},
    {"cross", "r3 r3 r3", cross},
    {"ddx", "f* f*", instruction<spv::OpDPdx>, Where::Fragment},
    {"ddx_coarse", "f* f*", exactDerivative<spv::OpDPdxCoarse>, Where::Fragment},
    {"ddx_fine", "f* f*", exactDerivative<spv::OpDPdxFine>, Where::Fragment},
    {"ddy", "f* f*", instruction<spv::OpDPdy>, Where::Fragment},
    {"ddy_coarse", "f* f*", exactDerivative<spv::OpDPdyCoarse>, Where::Fragment},
    {"ddy_fine", "f* f*", exactDerivative<spv::OpDPdyFine>, Where::Fragment},
    {"degrees", "f* f*", [](A a) { return a[0] * (180 / std::numbers::pi); }},
    {"determinant", "? rm", determinant, Where::Anywhere, typeOfDeterminant},
    {"distance", "r1 rv rv", [](A a) { return length(a[0] - a[1]); }},
    {"dot", "n1 nv nv", [](A a) { return dot(a[0], a[1]); }},
    {"dst", "n4 n4 n4", [](A a) {
       return a.values.join(a.result, {a[0][0].like(1), a[0][1] * a[1][1], a[0][2], a[1][3]}); }},
    {"exp", "f* f*", function<GLSLstd450Exp>},
    {"exp2", "f* f*", function<GLSLstd450Exp2>},
    {"f16tof32", "F* U*", halfToFloat},
    {"f32tof16", "U* F*", floatToHalf},
    {"faceforward", "rv rv rv rv", [](A a) { return select(dot(a[1], a[2]) < 0, a[0], -a[0]); }},
    {"firstbithigh", "i* i*", [](A a) {
       return apply(choose(a[0], GLSLstd450Bad, GLSLstd450FindSMsb, GLSLstd450FindUMsb), a[0]); }},
    {"firstbitlow", "i* i*", function<GLSLstd450FindILsb>},
    {"floatToIntBits", "I* F*", reinterpret<Scalar::Int>, Where::OnlyCg},
    {"floatToRawIntBits", "I* F*", reinterpret<Scalar::Int>, Where::OnlyCg},
    {"floor", "r* r*", function<GLSLstd450Floor>},
    {"fma", "r* r* r* r*", function<GLSLstd450Fma>},
    {"fmod", "r* r* r*", [](A a) { return a.values.binary(Operator::Remainder, a[0], a[1]); }},
    {"frac", "r* r*", function<GLSLstd450Fract>},
    {"fract", "r* r*", function<GLSLstd450Fract>, Where::OnlyCg},
    {"frexp", "F* F* >F*", frexp},
    {"fwidth", "f* f*", instruction<spv::OpFwidth>, Where::Fragment},
    {"intBitsToFloat", "F* I*", reinterpret<Scalar::Float>, Where::OnlyCg},
    {"inverse", "? rm", inverse, Where::OnlyCg, typeOfSquare},
    {"inversesqrt", "r* r*", function<GLSLstd450InverseSqrt>, Where::OnlyCg},
    {"isfinite", "B* F*", [](A a) {
       return (a.values.bitcast(a[0], Scalar::Uint) & 0x7fffffff) < 0x7f800000; }},
    {"isinf", "B* r*", instruction<spv::OpIsInf>},
    {"isnan", "B* r*", instruction<spv::OpIsNan>},
    {"ldexp", "f* f* f*", [](A a) { return a[0] * apply(GLSLstd450Exp2, a[1]); }},
    {"length", "r1 rv", [](A a) { return length(a[0]); }},
    {"lerp", "r* r* r* r*", lerp},
    {"lit", "f4 f1 f1 f1", lit},
    {"log", "f* f*", function<GLSLstd450Log>},
    {"log10", "f* f*", [](A a) {
       return apply(GLSLstd450Log2, a[0]) * (std::numbers::ln2 / std::numbers::ln10); }},
    {"log2", "f* f*", function<GLSLstd450Log2>},
    {"mad", "n* n* n* n*", [](A a) { return a[0] * a[1] + a[2]; }},
    {"max", "n* n* n*", [](A a) { return max(a[0], a[1]); }},
    {"min", "n* n* n*", [](A a) { return min(a[0], a[1]); }},
    {"mix", "r* r* r* r*", lerp, Where::OnlyCg},
    {"mod", "r* r* r*", [](A a) { return a[0] - a[1] * floor(a[0] / a[1]); }, Where::OnlyCg},
    {"modf", "r* r* >r*", [](A a) { return a[0] - (a[1] = apply(GLSLstd450Trunc, a[0])); }},
    {"mul", "? nm nm", [](A a) { return product(a[0], a[1], a.result); }, Where::Anywhere,
     typeOfProduct},
    {"noise", "F1 Fv", noise},
    {"normalize", "rv rv", [](A a) { return a[0] * apply(GLSLstd450InverseSqrt, dot(a[0], a[0])); }},
    {"pack_2half", "F1 F2", repack<GLSLstd450PackHalf2x16>, Where::OnlyCg},
    {"pack_2ushort", "F1 F2", repack<GLSLstd450PackUnorm2x16>, Where::OnlyCg},
    {"pack_4byte", "F1 F4", repack<GLSLstd450PackSnorm4x8>, Where::OnlyCg},
    {"pack_4ubyte", "F1 F4", repack<GLSLstd450PackUnorm4x8>, Where::OnlyCg},
    {"pow", "f* f* f*", pow},
    {"radians", "f* f*", [](A a) { return a[0] * (std::numbers::pi / 180); }},
    {"rcp", "r* r*", [](A a) { return 1 / a[0]; }},
    {"reflect", "rv rv rv", [](A a) { return a[0] - a[1] * (2 * dot(a[0], a[1])); }},
    {"refract", "rv rv rv r1", refract},
    {"restartStrip", "-", restartStrip, Where::Geometry},
    {"reversebits", "U* U*", instruction<spv::OpBitReverse>},
    {"round", "r* r*", round},
    {"rsqrt", "r* r*", function<GLSLstd450InverseSqrt>},
    {"saturate", "r* r*", [](A a) { return saturate(a[0]); }},
    {"sign", "n* n*", sign, Where::OnlyCg},
    {"sign", "I* n*", sign},
    {"sin", "f* f*", function<GLSLstd450Sin>},
    {"sincos", "- f* >f* >f*", [](A a) {
       a[1] = apply(GLSLstd450Sin, a[0]);
       a[2] = apply(GLSLstd450Cos, a[0]);
       return Value(); }},
    {"sinh", "f* f*", function<GLSLstd450Sinh>},
    {"smoothstep", "r* r* r* r*", smoothstep},
    {"sqrt", "r* r*", function<GLSLstd450Sqrt>},
    {"step", "r* r* r*", [](A a) { return (a[1] >= a[0]).as(a.result->scalar); }},
    {"tan", "f* f*", function<GLSLstd450Tan>},
    {"tanh", "f* f*", function<GLSLstd450Tanh>},
    {"transpose", "? am", [](A a) { return transpose(a[0]); }, Where::Anywhere, typeOfTranspose},
    {"trunc", "r* r*", function<GLSLstd450Trunc>},
    {"unpack_2half", "F2 F1", repack<GLSLstd450UnpackHalf2x16>, Where::OnlyCg},
    {"unpack_2ushort", "F2 F1", repack<GLSLstd450UnpackUnorm2x16>, Where::OnlyCg},
    {"unpack_4byte", "F4 F1", repack<GLSLstd450UnpackSnorm4x8>, Where::OnlyCg},
    {"unpack_4ubyte", "F4 F1", repack<GLSLstd450UnpackUnorm4x8>, Where::OnlyCg},
};
// clang-format on
#undef ATOMIC

static_assert(std::ranges::is_sorted(table, {}, &Intrinsic::name));

} // namespace

std::span<const Intrinsic> findIntrinsics(std::string_view name) {
  return std::ranges::equal_range(table, name, {}, &Intrinsic::name);
}

std::string_view signatureWord(std::string_view signature, int parameter) {
  for (; parameter >= 0; --parameter) {
    const std::size_t space = signature.find(' ');
    if (space == std::string_view::npos)
      return {};
    signature.remove_prefix(space + 1);
  }
  return signature.substr(0, signature.find(' '));
}

void discardIf(const Value &condition) {
  Module &module = condition.maker->module;
  const Id kill = module.newId();
  const Id merge = module.newId();
  module.emitVoid(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  module.endBlock(spv::OpBranchConditional, {condition.id, kill, merge});
  module.beginBlock(kill);
  module.endBlock(spv::OpKill);
  module.beginBlock(merge);
}

} // namespace heddle::hlsl
