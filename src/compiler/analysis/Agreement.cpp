#include "compiler/analysis/Agreement.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace heddle {
namespace {

using ShapeOf = function_ref<const Shape &(const Value *)>;

constexpr std::array<StringLiteral, 2> marks{"heddle.all.false", "heddle.all.true"};
constexpr unsigned maxDepth = 8;

bool mayAgree(const ICmpInst &test, bool value, ShapeOf shapeOf) {
  const Shape &left = shapeOf(test.getOperand(0));
  const Shape &right = shapeOf(test.getOperand(1));
  if (left.isVarying() || right.isVarying())
    return false;
  const CmpInst::Predicate predicate = value ? test.getPredicate() : test.getInversePredicate();
  if (predicate == CmpInst::ICMP_EQ)
    return left.hasSpread() == right.hasSpread();
  const auto *bound = dyn_cast<ConstantInt>(test.getOperand(1));
  const auto [least, greatest] = left.extent(0);
  return !bound || !ICmpInst::isLT(predicate) || bound->getValue().sgt(greatest - least);
}

bool tendsToAgree(const Value *condition, bool value, ShapeOf shapeOf, unsigned depth) {
  const Shape &shape = shapeOf(condition);
  if (shape.isUniform())
    return true;
  if (shape.isConstant() || depth == 0)
    return false;
  auto tends = [&](const Value *part, bool to) {
    return tendsToAgree(part, to, shapeOf, depth - 1);
  };
  const Value *first = nullptr;
  const Value *second = nullptr;
  if (match(condition, m_Not(m_Value(first))))
    return tends(first, !value);
  const bool isAnd = match(condition, m_LogicalAnd(m_Value(first), m_Value(second)));
  if (isAnd || match(condition, m_LogicalOr(m_Value(first), m_Value(second))))
    return isAnd == value ? tends(first, value) && tends(second, value)
                          : tends(first, value) || tends(second, value);
  if (const auto *frozen = dyn_cast<FreezeInst>(condition))
    return tends(frozen->getOperand(0), value);
  const auto *test = dyn_cast<ICmpInst>(condition);
  return test && mayAgree(*test, value, shapeOf);
}

} // namespace

bool lanesTendToAgree(const Value *condition, bool value, ShapeOf shapeOf) {
  return tendsToAgree(condition, value, shapeOf, maxDepth);
}

void requireAgreement(BranchInst &branch, bool value) {
  branch.setMetadata(marks.at(value ? 1 : 0), MDNode::get(branch.getContext(), {}));
}

std::optional<bool> requiredAgreement(const Instruction &branch) {
  if (branch.hasMetadataOtherThanDebugLoc())
    for (const bool value : {false, true})
      if (branch.hasMetadata(marks.at(value ? 1 : 0)))
        return value;
  return std::nullopt;
}

} // namespace heddle
