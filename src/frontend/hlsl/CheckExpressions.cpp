// Operators, conversions and the parts of values.

#include "frontend/hlsl/Checker.h"
#include "frontend/hlsl/Methods.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;
using Family = ObjectKind::Family;

constexpr unsigned maxExpressionDepth = 1000;

/// By Operator.
constexpr std::string_view signs[] = {"",  "+", "-", "*",  "/",  "%",  "<<", ">>", "&", "|",
                                      "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"};

Operator operatorOf(std::string_view sign) {
  return static_cast<Operator>(std::ranges::find(signs, sign) - std::begin(signs));
}

unsigned scalarCost(Scalar from, Scalar to, bool isLiteral) {
  if (from == to)
    return 0;
  if (isFloating(from) && isFloating(to))
    return isLiteral ? 1 : (to > from ? 1 : 4) + std::abs(int(to) - int(from));
  if (isInteger(from) && isInteger(to))
    return isLiteral ? 1 : 4;
  if (to == Scalar::Bool)
    return 12;
  return to == Scalar::Float || to == Scalar::Int ? 8 + (to == Scalar::Float) : 10;
}

bool isLine(const Type *type) { return type->rows == 1 || type->columns == 1; }

bool objectsFit(const Type *from, const Type *to) {
  const ObjectKind &left = *from->object;
  const ObjectKind &right = *to->object;
  if (left.family != right.family)
    return false;
  if (left.family == Family::Sampler)
    return left.dimension == right.dimension || left.name == "sampler" || right.name == "sampler";
  if (left.family == Family::Texture)
    return &left == &right && isFloating(from->element->scalar) == isFloating(to->element->scalar);
  return left.family == Family::Shader;
}

/// The components that a name such as `xzy` or `_m00_m11` picks. Empty if it is no swizzle.
std::vector<unsigned> readSwizzle(const Type *type, std::string_view name) {
  std::vector<unsigned> selection;
  while (type->is(Kind::Matrix) && !name.empty()) {
    const bool isFromZero = name.starts_with("_m");
    if (name[0] != '_' || name.size() < 3U + isFromZero)
      return {};
    const unsigned row = name[1 + isFromZero] - '1' + isFromZero;
    const unsigned column = name[2 + isFromZero] - '1' + isFromZero;
    if (row >= type->rows || column >= type->columns)
      return {};
    selection.push_back(row * type->columns + column);
    name.remove_prefix(3 + isFromZero);
  }
  for (const std::string_view letters : {"xyzw", "rgba", "stpq"})
    if (name.find_first_not_of(letters.substr(0, type->columns)) == std::string_view::npos)
      for (const char letter : name)
        selection.push_back(letters.find(letter));
  return selection.size() <= 4 ? selection : std::vector<unsigned>();
}

void listLeaves(const Type *type, std::vector<const Type *> &leaves) {
  if (type->is(Kind::Object))
    leaves.push_back(type);
  else if (type->objects == 0)
    leaves.resize(leaves.size() + type->numbers, scalarType(Scalar::Float));
  else
    for (unsigned i = 0; i < type->partCount(); ++i)
      listLeaves(type->part(i), leaves);
}

} // namespace

Variable *rootOf(const Expr *expression) {
  while (expression->kind == Expr::Kind::Member || expression->kind == Expr::Kind::Index ||
         expression->kind == Expr::Kind::Swizzle)
    expression = expression->operands[0];
  return expression->variable;
}

bool Checker::anyIsBad(std::span<const Expr *const> operands) {
  return std::ranges::any_of(operands, &Expr::isBad);
}

std::string Checker::typesOf(std::span<const Expr *const> operands) {
  std::string text;
  for (const Expr *operand : operands)
    text += (text.empty() ? "" : ", ") + operand->type->text();
  return text;
}

Expr *Checker::make(Expr::Kind kind, const Type *type, Location at, Exprs operands) {
  Expr &node = program.expressions.emplace_back(Expr{kind, type, at, std::move(operands)});
  for (const Expr *operand : node.operands)
    node.depth = std::max(node.depth, operand->depth + 1);
  if (node.depth > maxExpressionDepth)
    diagnostics.stop(at, fmt::format("this is nested more than {} deep", maxExpressionDepth));
  return &node;
}

const Expr *Checker::number(double value, Scalar scalar, Location at, bool isLiteral) {
  Expr *node = make(Expr::Kind::Number, scalarType(scalar), at);
  node->number = value;
  node->isLiteral = isLiteral;
  return node;
}

const Expr *Checker::variable(Variable *variable, Location at) {
  Expr *node = make(Expr::Kind::Variable, variable->type, at);
  node->variable = variable;
  variable->isUsed = true;
  return node;
}

std::optional<unsigned> Checker::cost(const Type *from, const Type *to, bool isLiteral) {
  if (from == to)
    return 0;
  if (from->isNumeric() && to->isNumeric()) {
    const unsigned scalar = scalarCost(from->scalar, to->scalar, isLiteral);
    if (from->kind == to->kind && from->rows == to->rows && from->columns == to->columns)
      return scalar;
    if (from->numbers == 1)
      return scalar + (to->numbers == 1 ? 1 : reshapingCost);
    if (from->kind != to->kind && from->numbers == to->numbers)
      return scalar + reshapingCost;
    const bool isCut = from->kind == to->kind
                           ? to->rows <= from->rows && to->columns <= from->columns
                           : isLine(from) && isLine(to) && to->numbers < from->numbers;
    if (isCut || to->numbers == 1)
      return scalar + reshapingCost * (16 + from->numbers - to->numbers);
  } else if (from->is(Kind::Array) && to->is(Kind::Array)) {
    const auto each = cost(from->element, to->element);
    if (to->length == 0 || from->length == 0
            ? from->element == to->element || (each && to->element->isOpen())
            : from->length == to->length && each && *each < reshapingCost)
      return *each + 1;
  } else if (from->derivesFrom(to) || (from->object && to->object && objectsFit(from, to))) {
    return 1;
  }
  return std::nullopt;
}

const Expr *Checker::convert(const Expr *value, const Type *type, bool warns) {
  const Type *from = value->type;
  if (value->isBad() || type->is(Kind::Error))
    return bad();
  if (!cost(from, type) || (from != type && from->isOpen() && !type->isOpen()))
    return bad(value->at, "cannot convert from '{}' to '{}'", from->text(), type->text());
  if (from == type || type->isOpen())
    return value;
  if (warns && type->isNumeric() && type->numbers < from->numbers)
    diagnostics.warn(value->at, "'{}' is cut down to '{}'", from->text(), type->text());
  return make(Expr::Kind::Convert, type, value->at, {value});
}

const Expr *Checker::cast(const Expr *value, const Type *type, Location at) {
  const Type *from = value->type;
  if (value->isBad() || type->is(Kind::Error))
    return bad();
  if (cost(from, type))
    return convert(value, type, false);
  const bool holdsNumbers = type->numbers > 0 || type->is(Kind::Struct);
  const bool fits =
      from->isSingle() || (from->objects + type->objects == 0 && from->numbers >= type->numbers &&
                           !(from->is(Kind::Matrix) && type->is(Kind::Matrix)));
  if (!type->is(Kind::Void) && (!holdsNumbers || !fits || type->isOpen()))
    return bad(at, "cannot cast from '{}' to '{}'", from->text(), type->text());
  return make(Expr::Kind::Convert, type, at, {value});
}

const Expr *Checker::construct(const Type *type, Exprs items, Location at, bool isList) {
  if (anyIsBad(items) || type->is(Kind::Error))
    return bad();
  std::vector<const Type *> given;
  for (const Expr *item : items) {
    if (item->type->is(Kind::Void) || item->type->isOpen() || given.size() > maxComponents)
      return bad(item->at, "'{}' cannot take this '{}'", type->text(), item->type->text());
    listLeaves(item->type, given);
  }
  if (type->is(Kind::Array) && type->length == 0) {
    const unsigned each = type->element->numbers + type->element->objects;
    if (each == 0 || given.empty() || given.size() % each != 0)
      return bad(at, "{} values do not fill an array of '{}'", given.size(), type->element->text());
    type = program.types.arrayOf(type->element, given.size() / each);
  }
  std::vector<const Type *> wanted;
  listLeaves(type, wanted);
  if (items.size() == 1 && given.size() != wanted.size() && type->isNumeric() &&
      (isCg() || (!isList && type->isSingle())))
    return cast(items[0], type, at);
  if (given.size() != wanted.size() || type->is(Kind::Void) || type->isOpen())
    return bad(at, "'{}' takes {} values, not {}", type->text(), wanted.size(), given.size());
  for (std::size_t i = 0; i < given.size(); ++i)
    if (!cost(given[i], wanted[i]))
      return bad(at, "value {} does not fit its place in '{}'", i + 1, type->text());
  return make(Expr::Kind::Construct, type, at, std::move(items));
}

const Expr *Checker::swizzle(const Expr *base, std::string_view name, Location at) {
  std::vector<unsigned> selection = readSwizzle(base->type, name);
  if (selection.empty())
    return bad(at, "'{}' has no components '{}'", base->type->text(), name);
  Expr *node =
      make(Expr::Kind::Swizzle, numbersType(base->type->scalar, selection.size()), at, {base});
  node->selection = std::move(selection);
  node->isLiteral = base->isLiteral;
  return node;
}

const Expr *Checker::member(const Expr *base, std::string_view name, Location at) {
  const Type *type = base->type;
  if (base->isBad())
    return base;
  if ((type->is(Kind::Array) || type->isNumeric()) && (name == "length" || name == "Length"))
    return make(Expr::Kind::Length, scalarType(Scalar::Int), at, {base});
  if (type->isNumeric())
    return swizzle(base, name, at);
  // A derived structure's members hide its base's.
  for (unsigned i = type->fields.size(); i-- > 0;)
    if (type->fields[i].name == name) {
      Expr *node = make(Expr::Kind::Member, type->fields[i].type, at, {base});
      node->selection = {i};
      return node;
    }
  std::vector<std::string> names;
  names.reserve(type->fields.size());
  for (const Field &field : type->fields)
    names.emplace_back(field.name);
  return bad(at, "'{}' has no member '{}'; it has {}", type->text(), name, quotedList(names));
}

const Expr *Checker::index(const Expr *base, const Expr *index, Location at) {
  const Type *type = base->type;
  if (base->isBad() || index->isBad())
    return bad();
  const bool isTexture = type->is(Family::Texture) && type->object->dimension != Dimension::Cube &&
                         type->object->dimension != Dimension::Unknown;
  if (!isTexture && (!type->element || type->is(Family::Stream) || type->is(Family::Texture)))
    return bad(at, "'{}' has no elements", type->text());
  const Scalar scalar = index->type->scalar == Scalar::Uint ? Scalar::Uint : Scalar::Int;
  const Type *wanted = numbersType(scalar, isTexture ? positionsOf(*type->object) : 1);
  if (Variable *root = rootOf(base); root && index->kind != Expr::Kind::Number && !type->object)
    root->isIndexed = true;
  if (index->kind == Expr::Kind::Number && !type->object && type->partCount() > 0 &&
      index->number >= type->partCount())
    return bad(index->at, "the index {} is outside '{}'", index->number, type->text());
  index = convert(index, wanted);
  return index->isBad() ? index : make(Expr::Kind::Index, type->element, at, {base, index});
}

Scalar Checker::commonScalar(std::span<const Expr *const> operands) {
  Scalar common = Scalar::Bool;
  Scalar typed = Scalar::Bool;
  for (const Expr *operand : operands) {
    common = std::max(common, operand->type->scalar);
    if (!operand->isLiteral)
      typed = std::max(typed, operand->type->scalar);
  }
  return isFloating(typed) ? typed : common;
}

const Type *Checker::commonShape(const Type *left, const Type *right) {
  if (left->numbers == 1 || right->numbers == 1)
    return left->numbers > right->numbers || right->is(Kind::Scalar) ? left : right;
  if (cost(left, right) && (right->numbers < left->numbers || !cost(right, left)))
    return right;
  return cost(right, left) ? left : nullptr;
}

const Type *Checker::operandType(Operator op, std::string_view sign, const Expr *left,
                                 const Expr *right, Location at) {
  if (left->isBad() || right->isBad())
    return nullptr;
  const Type *shape = left->type->isNumeric() && right->type->isNumeric()
                          ? commonShape(left->type, right->type)
                          : nullptr;
  Scalar scalar = std::max(Scalar::Int, commonScalar({{left, right}}));
  const bool isBitwise = op >= Operator::ShiftLeft && op <= Operator::BitXor;
  if (!shape || (isBitwise && isFloating(scalar))) {
    bad(at, "'{}' cannot take '{}' and '{}'", sign, left->type->text(), right->type->text());
    return nullptr;
  }
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight)
    scalar = std::max(Scalar::Int, left->type->scalar);
  const bool comparesTruths = (op == Operator::Equal || op == Operator::NotEqual) &&
                              commonScalar({{left, right}}) == Scalar::Bool;
  return withScalar(shape, op >= Operator::And || comparesTruths ? Scalar::Bool : scalar);
}

const Expr *Checker::binary(std::string_view sign, const Expr *left, const Expr *right,
                            Location at) {
  const Operator op = operatorOf(sign);
  const Type *type = operandType(op, sign, left, right, at);
  if (!type)
    return bad();
  Expr *node =
      make(Expr::Kind::Binary, op >= Operator::Less ? withScalar(type, Scalar::Bool) : type, at,
           {convert(left, type), convert(right, type)});
  node->op = op;
  node->isLiteral = left->isLiteral && right->isLiteral;
  return node;
}

const Expr *Checker::unary(std::string_view sign, const Expr *operand, Location at) {
  if (operand->isBad())
    return operand;
  if (!operand->type->isNumeric() || (sign == "~" && isFloating(operand->type->scalar)))
    return bad(at, "'{}' cannot take '{}'", sign, operand->type->text());
  const Type *type = withScalar(
      operand->type, sign == "!" ? Scalar::Bool : std::max(Scalar::Int, operand->type->scalar));
  if (sign == "+")
    return convert(operand, type);
  Expr *node = make(Expr::Kind::Unary, type, at, {convert(operand, type)});
  node->op = sign == "-" ? Operator::Negate : sign == "!" ? Operator::Not : Operator::Complement;
  node->isLiteral = operand->isLiteral;
  return node;
}

bool Checker::checkWritable(const Expr *target) {
  const auto refuse = [&](const std::string &reason) {
    diagnostics.error(target->at, "this cannot be written: {}", reason);
    return false;
  };
  const Expr *step = target;
  std::vector<unsigned> members;
  for (; step->kind != Expr::Kind::Variable; step = step->operands[0]) {
    if (step->kind == Expr::Kind::Member)
      members.insert(members.begin(), step->selection[0]);
    else
      members.clear();
    if (step->kind == Expr::Kind::Swizzle) {
      if (std::set(step->selection.begin(), step->selection.end()).size() < step->selection.size())
        return refuse("it names a component twice");
    } else if (step->kind != Expr::Kind::Member && step->kind != Expr::Kind::Index) {
      return refuse("it is no variable");
    } else if (const Type *base = step->operands[0]->type; base->object) {
      return base->object->has(ObjectKind::Writable) ||
             refuse(fmt::format("a '{}' is read-only", base->text()));
    }
  }
  if (step->variable->qualifiers.has(Qualifiers::Const))
    return refuse(fmt::format("'{}' is const", step->variable->name));
  step->variable->isWritten = true;
  step->variable->writtenParts.insert(std::move(members));
  return true;
}

const Expr *Checker::assign(std::string_view sign, const Expr *target, const Expr *value,
                            Location at) {
  // Old effects assign to several variables at once, as in `float4(a, b) = c`.
  const auto parts = target->kind == Expr::Kind::Construct && sign.empty()
                         ? std::span(target->operands)
                         : std::span<const Expr *const>(&target, 1);
  if (target->isBad() || value->isBad() ||
      !std::ranges::all_of(parts, [&](const Expr *part) { return checkWritable(part); }))
    return bad();
  const Operator op = operatorOf(sign);
  const Type *type = sign.empty() ? target->type : operandType(op, sign, target, value, at);
  if (!type)
    return bad();
  if (!cost(type, target->type) || type->isOpen())
    return bad(at, "cannot assign '{}' to '{}'", type->text(), target->type->text());
  value = convert(value, type);
  if (value->isBad())
    return value;
  Expr *node = make(Expr::Kind::Assign, target->type, at, {target, value});
  node->op = op;
  return node;
}

const Expr *Checker::increment(std::string_view sign, const Expr *operand, bool isPostfix,
                               Location at) {
  const Expr *assignment = assign(sign.substr(1), operand, number(1, Scalar::Int, at, true), at);
  if (!isPostfix || assignment->isBad())
    return assignment;
  Expr *node = make(Expr::Kind::Postfix, operand->type, at, assignment->operands);
  node->op = assignment->op;
  return node;
}

const Expr *Checker::conditional(const Expr *test, const Expr *yes, const Expr *no, Location at) {
  if (anyIsBad({{test, yes, no}}))
    return bad();
  const Type *type = cost(no->type, yes->type) && !yes->type->isOpen() ? yes->type : nullptr;
  const Type *testType = scalarType(Scalar::Bool);
  if (yes->type->isNumeric() && no->type->isNumeric()) {
    type = commonShape(yes->type, no->type);
    if (type && test->type->isNumeric() && !test->type->isSingle()) {
      type = commonShape(type, test->type);
      testType = type ? withScalar(type, Scalar::Bool) : nullptr;
    }
    if (type)
      type = withScalar(type, commonScalar({{yes, no}}));
  }
  if (!type)
    return bad(at, "'?:' cannot take {}", typesOf({{test, yes, no}}));
  Exprs operands{convert(test, testType), convert(yes, type), convert(no, type)};
  if (anyIsBad(operands))
    return bad();
  Expr *node = make(Expr::Kind::Conditional, type, at, std::move(operands));
  node->isLiteral = yes->isLiteral && no->isLiteral;
  return node;
}

const Expr *Checker::condition(const Expr *test) {
  if (!isCg() && test->type->isNumeric() && !test->type->isSingle())
    return bad(test->at, "a condition must be a scalar, not '{}'; use any() or all()",
               test->type->text());
  return convert(test, scalarType(Scalar::Bool));
}

} // namespace heddle::hlsl
