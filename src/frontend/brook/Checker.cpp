// Conversions, operators, and the parts of values.

#include "frontend/brook/Checker.h"

#include "support/Wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace heddle::brook {

using Kind = Expression::Kind;

namespace {

/// The value that an integer of that kind has.
long long wrapped(unsigned long long value, Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool:
    return value != 0;
  case Scalar::Char:
    return static_cast<std::int8_t>(value);
  case Scalar::UChar:
    return static_cast<std::uint8_t>(value);
  case Scalar::Short:
    return static_cast<std::int16_t>(value);
  case Scalar::UShort:
    return static_cast<std::uint16_t>(value);
  case Scalar::Int:
    return static_cast<std::int32_t>(value);
  case Scalar::UInt:
    return static_cast<std::uint32_t>(value);
  default:
    return static_cast<long long>(value);
  }
}

/// Enough for sizes and labels: what depends on the top bit of 64 is left to run time.
std::optional<unsigned long long> folded(std::string_view op, long long left, long long right) {
  const unsigned long long a = left;
  const unsigned long long b = right;
  const auto results = std::to_array<std::pair<std::string_view, unsigned long long>>({
      {"+", a + b},
      {"-", a - b},
      {"*", a * b},
      {"&", a & b},
      {"|", a | b},
      {"^", a ^ b},
      {"==", a == b},
      {"!=", a != b},
      {"&&", a != 0 && b != 0},
      {"||", a != 0 || b != 0},
  });
  for (const auto &[name, result] : results)
    if (name == op)
      return result;
  if (left < 0 || right < 0)
    return std::nullopt;
  if (op == "/" || op == "%")
    return b == 0 ? std::nullopt : std::optional(op == "/" ? a / b : a % b);
  if (op == "<<" || op == ">>")
    return b >= 32 ? std::nullopt : std::optional(op == "<<" ? a << b : a >> b);
  return op == "<" ? a < b : op == "<=" ? a <= b : op == ">" ? a > b : a >= b;
}

bool isAny(std::string_view op, std::string_view spellings) {
  return Token{.text = op}.isAny(spellings);
}

} // namespace

Expression *Checker::make(Expression expression) {
  for (const Expression *operand : expression.operands) {
    expression.depth = std::max(expression.depth, operand->depth + 1);
    expression.hasEffects |= operand->hasEffects;
  }
  if (expression.depth > maxNesting * 2)
    fail(*expression.at,
         fmt::format("an expression has at most {} levels; name a part of it", maxNesting * 2));
  return &program.expressions.emplace_back(std::move(expression));
}

Expression *Checker::use(const Token &at, Variable &variable) {
  return make({.kind = Kind::Variable,
               .at = &at,
               .type = variable.type,
               .variable = &variable,
               .constant = variable.constant});
}

void Checker::requireValue(const Expression &value) {
  if (value.kind == Kind::Variable && value.variable->role == Role::Gather)
    fail(*value.at, fmt::format("'{0}' is a gather stream, which a kernel can only index, as in "
                                "{0}[i], or pass on",
                                value.variable->name));
  if (value.type->isVoid())
    fail(*value.at, "this has no value");
}

void Checker::requireNumber(const Expression &value) {
  requireValue(value);
  if (!value.type->isNumber())
    fail(*value.at, fmt::format("a number or a vector is needed here, and this is a {}",
                                value.type->spelling()));
}

void Checker::requireWritable(const Expression &target) {
  for (const Expression *part = &target;; part = part->operands[0]) {
    if (part->kind == Kind::Swizzle &&
        std::set(part->components.begin(), part->components.end()).size() != part->type->count)
      fail(*part->at, "a swizzle that is written cannot name a component twice");
    if (part != &target && part->kind == Kind::Swizzle && part->type->count > 1)
      fail(*part->at, "an element of a swizzle cannot be written");
    if (part->kind == Kind::Swizzle || part->kind == Kind::Member || part->kind == Kind::Index)
      continue;
    const Variable *variable = part->variable;
    if (variable == nullptr || part->kind == Kind::Position || part->kind == Kind::Push)
      fail(*part->at, "this is not a variable, so it cannot be written");
    if (!variable->isConst)
      return;
    const auto refuse = [&](std::string_view what) {
      fail(*part->at, fmt::format("'{}' is {}; Brook's kernels write only their outputs and their "
                                  "own variables",
                                  variable->name, what));
    };
    if (!variable->role || variable->isResult())
      fail(*part->at, fmt::format("'{}' is const, so it cannot be written", variable->name));
    refuse(variable->role == Role::Input      ? "an input stream, which is read-only"
           : variable->role == Role::Gather   ? "a gather stream, which is read-only"
           : variable->role == Role::Iterator ? "an iterator, which is read-only"
                                              : "a constant input, which is read-only");
  }
}

Expression *Checker::resized(Expression *value, unsigned width, bool isWanted) {
  const Type &type = *value->type;
  if (type.count == width)
    return value;
  if (type.count == 1)
    return make({Kind::Splat, value->at, types.number(type.scalar, width), {value}});
  if (type.count < width)
    fail(*value->at,
         fmt::format("a {} has too few components for a vector of {}", type.spelling(), width));
  // indexof always has four, whatever the stream's dimensions.
  if (!isWanted && value->whole().kind != Kind::Position)
    source.warn(*value->at, fmt::format("only .{} of this {} is used",
                                        std::string_view("xyzw", width), type.spelling()));
  std::vector<unsigned> components(width);
  std::iota(components.begin(), components.end(), 0);
  return swizzle(*value->at, value, std::move(components));
}

Expression *Checker::convert(Expression *value, const Type *type) {
  requireValue(*value);
  if (value->type == type)
    return value;
  if (!value->type->isNumber() || !type->isNumber())
    fail(*value->at,
         fmt::format("a {} does not convert to a {}", value->type->spelling(), type->spelling()));
  if (value->type->count > 1)
    value = resized(value, type->count, false);
  if (value->type->scalar != type->scalar) {
    const std::optional<long long> constant = value->constant;
    value =
        make({Kind::Convert, value->at, types.number(type->scalar, value->type->count), {value}});
    if (constant && type->isInteger())
      value->constant = wrapped(*constant, type->scalar);
  }
  return resized(value, type->count, false);
}

Expression *Checker::cast(const Token &at, Expression *value, const Type *type) {
  if (type->isVoid())
    return make(
        {.kind = Kind::Prefix, .at = &at, .type = type, .operands = {value}, .text = "(void)"});
  requireValue(*value);
  if (value->type->isNumber() && type->isNumber() && value->type->count > 1)
    value = resized(value, type->count, true);
  // The result is neither loose nor a variable.
  if (value->type == type && type->isScalar())
    return make({.kind = Kind::Convert,
                 .at = &at,
                 .type = type,
                 .operands = {value},
                 .constant = value->constant});
  return convert(value, type);
}

Expression *Checker::construct(const Token &at, const Type *type, Operands parts) {
  if (!type->isNumber())
    fail(at, fmt::format("a {} has no constructor; give its members in braces", type->spelling()));
  if (parts.size() == 1)
    return cast(at, parts[0], type);
  unsigned width = 0;
  for (Expression *&part : parts) {
    requireNumber(*part);
    width += part->type->count;
    part = convert(part, types.number(type->scalar, part->type->count));
  }
  if (width != type->count)
    fail(at, fmt::format("a {} has {}, and is given {}", type->spelling(),
                         counted(type->count, "component"), width));
  return make({Kind::Join, &at, type, std::move(parts)});
}

Expression *Checker::list(const Token &at, const Type *type, Operands members) {
  return make({Kind::List, &at, type, std::move(members)});
}

Expression *Checker::condition(Expression *value) {
  requireNumber(*value);
  if (value->type->count > 1)
    fail(*value->at, fmt::format("a condition is one number, and this is a {}; use any() or all()",
                                 value->type->spelling()));
  return convert(value, types.number(Scalar::Bool));
}

const Type *Checker::unify(std::span<Expression *> operands, Scalar least, unsigned width) {
  Scalar scalar = least;
  bool isLoose = false;
  bool isFixed = true;
  for (const Expression *operand : operands) {
    requireNumber(*operand);
    scalar = std::max(scalar, operand->isLoose ? Scalar::Float : promoted(operand->type->scalar));
    isLoose |= operand->isLoose;
    isFixed &= operand->isLoose || operand->constant;
    if (const unsigned own = operand->type->count; own > 1)
      width = width == 1 ? own : std::min(width, own);
  }
  isLoose &= isFixed && width == 1;
  const Type *type = types.number(isLoose ? Scalar::Double : scalar, width);
  for (Expression *&operand : operands) {
    operand = convert(operand, type);
    operand->isLoose = isLoose;
  }
  return type;
}

Expression *Checker::prefix(const Token &op, Expression *operand) {
  requireNumber(*operand);
  if (op.is("~") && !operand->type->isInteger())
    fail(op, fmt::format("'~' needs an integer, and this is a {}", operand->type->spelling()));
  if (op.is("!"))
    operand = convert(operand, types.number(Scalar::Bool, operand->type->count));
  else
    unify({&operand, 1}, Scalar::Int);
  Expression *result = make({.kind = Kind::Prefix,
                             .at = &op,
                             .type = operand->type,
                             .operands = {operand},
                             .text = op.is("+") ? "" : std::string(op.text),
                             .isLoose = operand->isLoose});
  if (operand->constant) {
    const unsigned long long value = *operand->constant;
    result->constant = wrapped(op.is("-")   ? -value
                               : op.is("~") ? ~value
                               : op.is("!") ? value == 0
                                            : value,
                               result->type->scalar);
  }
  return result;
}

Expression *Checker::step(const Token &op, Expression *target, bool isPostfix) {
  requireNumber(*target);
  requireWritable(*target);
  const Type *type = target->type;
  if (type->isScalar() && type->scalar != Scalar::Bool && types.working(type) == type)
    return make({.kind = isPostfix ? Kind::Postfix : Kind::Prefix,
                 .at = &op,
                 .type = type,
                 .operands = {target},
                 .text = std::string(op.text),
                 .hasEffects = true});
  const bool rises = op.is("++");
  Expression *current = make({Kind::Current, &op, type});
  if (isPostfix)
    current = make({Kind::Kept, &op, type, {current}});
  Expression *after = store(op, target, infix(op, rises ? "+" : "-", current, integer(op, 1)));
  return isPostfix ? make({Kind::OldValue, &op, type, {after}}) : after;
}

Expression *Checker::infix(const Token &at, std::string_view op, Expression *left,
                           Expression *right) {
  if (op == ",")
    return make({Kind::Infix, &at, right->type, {left, right}, ","});
  std::array operands{left, right};
  const bool isLogical = isAny(op, "&& ||");
  const bool isShift = isAny(op, "<< >>");
  const Type *type = unify(operands, Scalar::Int);
  if ((isShift || isAny(op, "& | ^")) && type->isReal())
    fail(at, fmt::format("'{}' needs integers, and is given a {}", op,
                         (left->type->isReal() ? left : right)->type->spelling()));
  if (op == "%" && type->isReal())
    return make({Kind::Library, &at, type, {operands[0], operands[1]}, "fmod"});
  if (isLogical || isShift) {
    type = types.number(isLogical ? Scalar::Bool : promoted(left->type->scalar), type->count);
    for (Expression *&operand : operands)
      operand = convert(operand, type);
  }
  const bool compares = isAny(op, "== != < <= > >=");
  Expression *result = make({.kind = Kind::Infix,
                             .at = &at,
                             .type = compares ? types.number(Scalar::Bool, type->count) : type,
                             .operands = {operands[0], operands[1]},
                             .text = std::string(op),
                             .isLoose = !compares && operands[0]->isLoose});
  if (operands[0]->constant && operands[1]->constant)
    if (const auto value = folded(op, *operands[0]->constant, *operands[1]->constant))
      result->constant = wrapped(*value, result->type->scalar);
  return result;
}

Expression *Checker::select(const Token &at, Expression *test, Expression *yes, Expression *no) {
  requireNumber(*test);
  std::array branches{yes, no};
  const Type *type = yes->type;
  if (type->isNumber() || test->type->count > 1)
    type = unify(branches, Scalar::Int, test->type->count);
  else if (!type->isVoid() || !no->type->isVoid())
    branches = {convert(yes, type), convert(no, type)};
  test = convert(test, types.number(Scalar::Bool, test->type->count > 1 ? type->count : 1));
  Expression *result = make({Kind::Select, &at, type, {test, branches[0], branches[1]}});
  result->isLoose = branches[0]->isLoose;
  if (test->constant)
    result->constant = branches[*test->constant != 0 ? 0 : 1]->constant;
  return result;
}

Expression *Checker::store(const Token &at, Expression *target, Expression *value) {
  return make({.kind = Kind::Assign,
               .at = &at,
               .type = target->type,
               .operands = {target, convert(value, target->type)},
               .hasEffects = true});
}

Expression *Checker::assign(const Token &op, Expression *target, Expression *value) {
  requireWritable(*target);
  if (!op.is("="))
    value = infix(op, op.text.substr(0, op.text.size() - 1),
                  make({Kind::Current, target->at, target->type}), value);
  return store(op, target, value);
}

Expression *Checker::swizzle(const Token &at, Expression *whole, std::vector<unsigned> components) {
  if (whole->type->count == 1)
    return resized(whole, components.size(), true);
  if (whole->kind == Kind::Swizzle) {
    for (unsigned &component : components)
      component = whole->components[component];
    whole = whole->operands[0];
  }
  return make({.kind = Kind::Swizzle,
               .at = &at,
               .type = types.number(whole->type->scalar, components.size()),
               .operands = {whole},
               .components = std::move(components)});
}

Expression *Checker::member(Expression *whole, const Token &name) {
  requireValue(*whole);
  const Type &type = *whole->type;
  if (const auto field = std::ranges::find(type.fields, name.text, &Field::name);
      field != type.fields.end())
    return make({Kind::Member, whole->at, field->type, {whole}, std::string(name.text)});
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (!type.isNumber() || name.text.size() > 4 ||
        name.text.find_first_not_of(letters.substr(0, type.count)) != letters.npos)
      continue;
    std::vector<unsigned> components;
    for (const char letter : name.text)
      components.push_back(letters.find(letter));
    if (whole->isLoose)
      whole = convert(whole, types.number(Scalar::Float));
    return swizzle(*whole->at, whole, std::move(components));
  }
  fail(name, fmt::format("a {} has no member '{}'", type.spelling(), name.text));
}

Expression *Checker::wholeNumber(Expression *value) {
  unify({&value, 1}, Scalar::Int);
  const Type *type = types.number(Scalar::Int, value->type->count);
  return value->type == type ? value : make({Kind::Library, value->at, type, {value}, "wholeOf"});
}

Expression *Checker::helper(const Token &at, std::string_view name, const Type *type,
                            Operands operands) {
  return make({Kind::Library, &at, type, std::move(operands), std::string(name)});
}

Expression *Checker::index(const Token &at, Expression *whole, Expression *position) {
  requireValue(*whole);
  requireNumber(*position);
  const Type &type = *whole->type;
  if (type.kind != Type::Kind::Array && (!type.isNumber() || type.isScalar())) {
    const bool isStream = whole->kind == Kind::Variable && whole->variable->role &&
                          whole->variable->role != Role::Constant;
    fail(at, isStream ? fmt::format("'{0}' is one element of its stream; to index a stream, Brook "
                                    "needs it as a gather: {1} {0}[]",
                                    whole->variable->name, type.spelling())
                      : fmt::format("a {} cannot be indexed", type.spelling()));
  }
  if (const std::optional<long long> known = position->constant) {
    if (*known < 0 || *known >= type.count)
      fail(*position->at, fmt::format("the index {} is outside a {}", *known, type.spelling()));
    if (type.isNumber())
      return swizzle(*whole->at, whole, {static_cast<unsigned>(*known)});
  }
  return make({Kind::Index,
               whole->at,
               type.isNumber() ? types.number(type.scalar) : type.element,
               {whole, wholeNumber(resized(position, 1, false))}});
}

Expression *Checker::gather(const Token &at, Variable &stream, Operands subscripts) {
  const unsigned rank = stream.bound;
  for (const Expression *subscript : subscripts)
    requireNumber(*subscript);
  Expression *where = subscripts[0];
  if (subscripts.size() == 1 && where->type->count >= rank) {
    where = wholeNumber(resized(where, rank, true));
  } else if (subscripts.size() == rank) {
    std::ranges::reverse(subscripts);
    for (Expression *&subscript : subscripts)
      subscript = wholeNumber(resized(subscript, 1, false));
    where = make({Kind::Join, &at, types.number(Scalar::Int, rank), std::move(subscripts)});
  } else {
    fail(at, fmt::format("'{0}' has {1} dimensions, so it takes a float{1} or {1} subscripts",
                         stream.name, rank));
  }
  return make({.kind = Kind::Gather,
               .at = &at,
               .type = stream.stored,
               .operands = {where},
               .variable = &stream});
}

Expression *Checker::position(const Token &at, Variable *stream) {
  if (stream != nullptr && !stream->hasOwnPosition() && !stream->isResult())
    fail(at,
         fmt::format("indexof needs an input or output stream, and '{}' is not one", stream->name));
  if (stream != nullptr && stream->hasOwnPosition())
    stream->isLocated = true;
  return make({.kind = Kind::Position,
               .at = &at,
               .type = types.number(Scalar::Int, 4),
               .variable = stream != nullptr && stream->hasOwnPosition() ? stream : nullptr});
}

} // namespace heddle::brook
