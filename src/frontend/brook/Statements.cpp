// The statements of a kernel, and its variables.

#include "frontend/brook/Parser.h"

#include "frontend/brook/WholePositions.h"
#include "support/Wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace heddle::brook {

using Kind = Statement::Kind;

namespace {

constexpr std::size_t maxLabels = 4096;

} // namespace

Statement *Parser::make(Statement statement) {
  return &program.statements.emplace_back(std::move(statement));
}

void Parser::declare(Variable &variable) {
  if (!variable.name.empty() && !scopes.back().emplace(variable.name, &variable).second)
    fail(*variable.at, fmt::format("'{}' is already declared here", variable.name));
}

Variable *Parser::findVariable(std::string_view name) const {
  for (const auto &scope : std::views::reverse(scopes))
    if (const auto found = scope.find(name); found != scope.end())
      return found->second;
  return nullptr;
}

void Parser::parseBody(Kernel &defined) {
  kernel = &defined;
  scopes = {{}};
  loops = 0;
  switches.clear();
  for (Variable *parameter : defined.parameters) {
    if (parameter->name.empty())
      fail(*parameter->at, "this parameter needs a name");
    declare(*parameter);
  }
  next = defined.opening;
  defined.body = parseBlock();
  if (defined.seesPositions)
    keepPositionsWhole(checker, program.types, defined);
}

/// In the current scope.
Statement *Parser::parseBlock() {
  Statement *block = make({Kind::Block, &expect("{")});
  while (!next->is("}"))
    block->body.push_back(parseStatement());
  block->last = &take();
  return block;
}

Statement *Parser::parseScopedStatement() {
  scopes.emplace_back();
  Statement *statement = parseStatement();
  scopes.pop_back();
  return statement;
}

Expression *Parser::parseCondition() {
  expect("(");
  Expression *value = checker.condition(parseExpression());
  expect(")");
  return value;
}

Statement *Parser::parseStatement() {
  const Nested nested(*this);
  const Token &at = *next;
  if (at.is("{")) {
    scopes.emplace_back();
    Statement *block = parseBlock();
    scopes.pop_back();
    return block;
  }
  if (accept("if")) {
    Statement *branch = make({Kind::If, &at, parseCondition()});
    branch->body.push_back(parseScopedStatement());
    if (accept("else"))
      branch->body.push_back(parseScopedStatement());
    return branch;
  }
  if (at.isAny("for while do"))
    return parseLoop();
  if (at.is("switch"))
    return parseSwitch();
  if (at.isAny("case default"))
    return parseLabel();
  if (at.isAny("break continue return") || (at.is("discard") && next[1].is(";")))
    return parseJump();
  if (at.is("goto") || (at.isWord() && next[1].is(":")))
    fail(at, "Brook's kernels have no goto and no labels; use a loop with break");
  return parseSimpleStatement();
}

/// A declaration or an expression, and its semicolon.
Statement *Parser::parseSimpleStatement() {
  const Token &at = *next;
  if (at.is("typedef"))
    parseTypedef();
  if (at.is("typedef") || accept(";"))
    return make({Kind::Sequence, &at});
  if ((startsType(at) && (!next[1].is("(") || next[2].is("*"))) ||
      (at.isWord() && next[1].isWord() && !at.isAny("indexof sizeof else")))
    return parseVariables();
  Statement *statement = make({Kind::Evaluate, &at, parseExpression()});
  expect(";");
  return statement;
}

Statement *Parser::parseLoop() {
  const Token &at = take();
  Statement *loop = make({at.is("do") ? Kind::Do : Kind::For, &at});
  scopes.emplace_back();
  if (at.is("for")) {
    expect("(");
    loop->body.push_back(parseSimpleStatement());
    if (!next->is(";"))
      loop->value = checker.condition(parseExpression());
    expect(";");
    if (!next->is(")"))
      loop->step = parseExpression();
    expect(")");
  } else if (at.is("while")) {
    loop->body.push_back(make({Kind::Sequence, &at}));
    loop->value = parseCondition();
  }
  ++loops;
  loop->body.push_back(parseScopedStatement());
  --loops;
  if (at.is("do")) {
    expect("while");
    loop->value = parseCondition();
    expect(";");
  }
  scopes.pop_back();
  return loop;
}

Statement *Parser::parseSwitch() {
  const Token &at = take();
  expect("(");
  Expression *value = parseExpression();
  Checker::requireValue(*value);
  if (!value->type->isScalar() || !value->type->isInteger())
    fail(*value->at,
         fmt::format("a switch needs an integer, and this is a {}", value->type->spelling()));
  expect(")");
  const Type *type = program.types.number(promoted(value->type->scalar));
  Statement *choice = make({Kind::Switch, &at, checker.convert(value, type)});
  switches.emplace_back();
  choice->body.push_back(parseScopedStatement());
  switches.pop_back();
  return choice;
}

Statement *Parser::parseLabel() {
  const Token &at = take();
  if (switches.empty())
    fail(at, fmt::format("'{}' is outside a switch", at.text));
  const auto value = at.is("case") ? std::optional(parseConstant("a case")) : std::nullopt;
  expect(":");
  if (std::ranges::count(switches.back(), value) != 0)
    fail(at, "the switch already has this label");
  if (switches.back().size() == maxLabels)
    fail(at, fmt::format("a switch has at most {} labels", maxLabels));
  switches.back().push_back(value);
  return make({Kind::Label, &at, value ? checker.integer(at, *value, Scalar::Long) : nullptr});
}

Statement *Parser::parseJump() {
  const Token &at = take();
  Statement *jump = make({Kind::Jump, &at});
  if (at.is("discard")) {
    jump->kind = Kind::Discard;
    kernel->discards = true;
  } else if (at.is("return")) {
    jump->kind = Kind::Return;
    if (next->is(";") != kernel->result->isVoid())
      fail(at, kernel->result->isVoid()
                   ? fmt::format("'{}' is void, so it gives its results through 'out' parameters",
                                 kernel->name->text)
                   : fmt::format("'{}' must return a {}", kernel->name->text,
                                 kernel->result->spelling()));
    if (!next->is(";"))
      jump->value = checker.convert(parseExpression(), kernel->result);
  } else if (loops == 0 && (at.is("continue") || switches.empty())) {
    fail(at, fmt::format("'{}' is outside a loop", at.text));
  }
  expect(";");
  return jump;
}

Statement *Parser::parseVariables() {
  Statement *sequence = make({Kind::Sequence, next});
  const Specifiers specifiers = parseSpecifiers();
  if (specifiers.storage != nullptr && (specifiers.storage->is("extern") || !specifiers.isConst))
    fail(*specifiers.storage, "Brook's kernels have no static or global variables; each element "
                              "is computed on its own");
  if (specifiers.role != nullptr)
    fail(*specifiers.role, fmt::format("'{}' is for a parameter", specifiers.role->text));
  if (accept(";"))
    return sequence;
  do {
    refusePointer();
    const Token &name = expectName();
    if (next->is("<") || specifiers.base.isStream)
      fail(name, "Brook's kernels cannot declare streams; the host does, and passes them");
    // `float w[] = {...}` has as many elements as the list.
    const Token *const list = next->is("[") && next[1].is("]") ? next : nullptr;
    next += list != nullptr ? 2 : 0;
    const Type *type = parseExtents(specifiers.base.type);
    if (list != nullptr) {
      if (!next->is("=") || !next[1].is("{") || next[1].closer == nullptr)
        fail(*list, "an array needs a size, or a list of its elements");
      long long count = 0;
      for (const Token *token = next + 2; token < next[1].closer; token = token->skipped())
        count += token[-1].is(",") || token == next + 2;
      type = program.types.array(*list, type, count);
    }
    if (type->isVoid())
      fail(name, "a variable cannot be void");
    Variable &variable =
        program.variables.emplace_back(Variable{.at = &name,
                                                .name = name.text,
                                                .type = program.types.working(type),
                                                .isConst = specifiers.isConst});
    declare(variable);
    Expression *value = accept("=") ? parseInitializer(variable.type) : nullptr;
    if (value != nullptr && variable.isConst)
      variable.constant = value->constant;
    sequence->body.push_back(
        make({.kind = Kind::Declare, .at = &name, .value = value, .variable = &variable}));
  } while (accept(","));
  expect(";");
  return sequence;
}

/// Within a list, an array or a structure may leave its braces out, as in C.
Expression *Parser::parseInitializer(const Type *type, bool isInList) {
  const Nested nested(*this);
  const Token &at = *next;
  const bool hasBraces = accept("{");
  if (!hasBraces) {
    const std::size_t calls = kernel->calls.size();
    Expression *value = parseAssignment();
    if (!isInList || type->isNumber() || value->type == type)
      return checker.convert(value, type);
    kernel->calls.resize(calls);
    next = &at;
  }
  const std::size_t most = type->kind == Type::Kind::Structure ? type->fields.size() : type->count;
  Checker::Operands members;
  while (!next->is("}") && members.size() < most) {
    members.push_back(type->isNumber() ? parseAssignment()
                                       : parseInitializer(type->element != nullptr
                                                              ? type->element
                                                              : type->fields[members.size()].type,
                                                          true));
    if (!next->is("}") && (hasBraces || members.size() < most))
      expect(",");
  }
  if (hasBraces && !accept("}"))
    fail(*next, fmt::format("a {} has only {}", type->spelling(), counted(most, "member")));
  if (!type->isNumber() || members.empty())
    return checker.list(at, type, std::move(members));
  // As in C, the components that a list leaves out are zeros.
  unsigned width = 0;
  for (const Expression *member : members)
    width += member->type->count;
  for (; width < type->count; ++width)
    members.push_back(checker.integer(at, 0));
  return checker.construct(at, type, std::move(members));
}

} // namespace heddle::brook
