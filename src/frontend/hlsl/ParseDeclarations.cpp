// Variables, constant buffers and functions.

#include "frontend/hlsl/Parser.h"

#include "frontend/hlsl/Emitter.h"
#include "support/Characters.h"
#include "support/Text.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;
using Family = ObjectKind::Family;
using Storage = Variable::Storage;

bool haveSameParameters(const Function &left, const Function &right) {
  return std::ranges::equal(left.parameters, right.parameters, {}, &Variable::type,
                            &Variable::type);
}

/// Whether it names a variable that may lack its value until its function is called.
bool needsCall(const Expr &node) {
  const Variable *variable = node.variable;
  return variable && (variable->storage <= Storage::Parameter ||
                      (variable->storage == Storage::Static && variable->isWritten));
}

} // namespace

void Parser::parseGlobal() {
  if (take(";"))
    return;
  if (peek() == "shared" && (peek(1) == "cbuffer" || peek(1) == "tbuffer"))
    next();
  const std::string word = upperCase(peek().text);
  const bool opensBlock = !findType(peek().text);
  if (opensBlock && (word == "TECHNIQUE" || word == "TECHNIQUE10" || word == "TECHNIQUE11"))
    return parseTechnique(word != "TECHNIQUE" ? Api::Direct3D10
                          : isCg()            ? Api::OpenGl
                                              : Api::Direct3D9);
  if (opensBlock && (word == "CBUFFER" || word == "TBUFFER"))
    return parseBuffer();
  if (peek() == "namespace" || peek() == "fxgroup")
    return parseNamespace();
  if (peek() == "template")
    diagnostics.unsupported(peek().at, "a template", "write an overload for each type");
  parseDeclaration(nullptr);
}

void Parser::parseNamespace() {
  const bool isGroup = next() == "fxgroup";
  const std::string_view name = expectName("a name").text;
  parseAnnotations();
  const Changed outer(prefix, isGroup ? prefix : fmt::format("{}{}::", prefix, name));
  parseBraced([&] { parseGlobal(); });
}

void Parser::parseBuffer() {
  next();
  Variable buffer{.name = peek().isName() ? next().text : "$Unnamed"};
  parseDecorations(buffer);
  parseBraced([&] { parseDeclaration(nullptr, buffer.name); });
}

std::vector<Attribute> Parser::parseAttributes() {
  std::vector<Attribute> attributes;
  while (take("[")) {
    const bool isDouble = take("[");
    const Token &name = expectName("an attribute");
    attributes.push_back({name.text, name.at, peek() == "(" ? parseArguments() : Exprs()});
    expect("]");
    if (isDouble) {
      expect("]");
      diagnostics.warn(name.at, "the attribute '{}' is ignored", name.text);
    }
  }
  return attributes;
}

std::string_view Parser::parseSemantic() {
  std::string text(expectName("a semantic").text);
  // Cg has `TEXCOORD0.FLAT`, `BUFFER[1]` and `state.matrix.texture[0].inverse`.
  while (peek() == "." || (peek() == "[" && peek(2) == "]"))
    for (int count = peek() == "." ? 2 : 3; count > 0; --count)
      text += next().text;
  return program.texts.emplace_back(std::move(text));
}

void Parser::parsePackOffset(Variable &variable) {
  const Token &name = expectName("a register, such as c0");
  const auto index = name.text.size() == 1 ? 0 : parseInteger<unsigned>(name.text.substr(1));
  const std::string_view component = take(".") ? expectName("a component").text : "x";
  const std::size_t word = std::string_view("xyzwrgba").find(component[0]);
  if (!index || *index >= 4096 || word == std::string_view::npos)
    diagnostics.fail(name.at, "packoffset takes a register from c0 to c4095, and a component");
  variable.packOffset = *index * 16 + word % 4 * 4;
}

void Parser::parseDecorations(Variable &variable) {
  for (;;) {
    if (peek() == "<") {
      variable.annotations = parseAnnotations();
    } else if (!take(":")) {
      return;
    } else if (peek(1) != "(") {
      variable.qualifiers.semantic = parseSemantic();
    } else if (take("packoffset")) {
      next();
      parsePackOffset(variable);
      expect(")");
    } else {
      expect("register");
      next();
      // As in (t0), (ps_5_0, t0), (c0[2]) and (t0, space1).
      for (; peek() != ")" && peek() != ";" && !atEnd(); next())
        if (peek().isName() && parseInteger<unsigned>(peek().text.substr(1)))
          variable.registerName = peek().text;
      expect(")");
    }
  }
}

Variable &Parser::parseDeclarator(const Specifiers &specifiers) {
  const Token &name = expectName("a name");
  Variable &variable = program.variables.emplace_back(
      Variable{.name = name.text, .at = name.at, .qualifiers = specifiers.qualifiers});
  variable.type = parseLengths(specifiers.type);
  if (variable.type->is(Kind::Void))
    diagnostics.fail(name.at, "'{}' cannot have the type 'void'", name.text);
  parseDecorations(variable);
  return variable;
}

void Parser::parseList(Exprs &items) {
  const Nesting nesting = nest();
  if (!take("{"))
    return items.push_back(parseAssignment());
  while (peek() != "}") {
    parseList(items);
    if (!take(","))
      break;
  }
  expect("}");
}

void Parser::parseInitializer(Variable &variable) {
  const Type *inner = variable.type->innermost();
  const bool isAssigned = take("=");
  const bool hasStates = (inner->is(Family::Sampler) || inner->is(Family::State)) && !function;
  if (hasStates && (equalsIgnoringCase(peek(peek() == "{").text, "sampler_state") ||
                    (!isAssigned && peek() == "{")))
    return parseStateBlocks(variable);
  if (!isAssigned)
    return;
  const Location at = peek().at;
  const bool isList = peek() == "{";
  Exprs items;
  const Changed inState(isInState, inner->is(Family::Shader));
  parseList(items);
  if (isInState) {
    // NULL is a shader too, so the passes that use these check them.
    if (variable.type->isOpen() && !items.empty())
      variable.type = program.types.arrayOf(inner, items.size());
    variable.initializer = checker.make(Expr::Kind::Construct, variable.type, at, std::move(items));
    return;
  }
  variable.initializer = isList ? checker.construct(variable.type, std::move(items), at, true)
                                : checker.convert(items[0], variable.type);
  if (variable.type->isOpen())
    variable.type = variable.initializer->type;
}

const Stmt *Parser::initializeOnce(Variable &variable) {
  const Location at = variable.at;
  Variable &isDone = program.variables.emplace_back(
      Variable{"isInitialized", scalarType(Scalar::Bool), at, Storage::Static});
  program.globals.push_back(&isDone);
  Stmt &body = statement(Stmt::Kind::Block, at);
  for (const auto &[target, value] :
       {std::pair(&variable, std::exchange(variable.initializer, nullptr)),
        std::pair(&isDone, checker.number(1, Scalar::Bool, at))}) {
    target->isWritten = true;
    Stmt &assignment = statement(Stmt::Kind::Expression, at);
    assignment.value =
        checker.make(Expr::Kind::Assign, target->type, at, {checker.variable(target, at), value});
    body.body.push_back(&assignment);
  }
  Stmt &branch = statement(Stmt::Kind::If, at);
  branch.value = checker.unary("!", checker.variable(&isDone, at), at);
  branch.body = {&body};
  return &branch;
}

void Parser::place(Variable &variable, std::vector<const Stmt *> *block, bool readsLocals) {
  const Qualifiers &qualifiers = variable.qualifiers;
  // In Cg a constant with a value is no parameter.
  const bool isCgConstant = isCg() && !block && qualifiers.has(Qualifiers::Const) &&
                            !qualifiers.has(Qualifiers::Uniform) && variable.initializer;
  const ObjectKind *object = variable.type->innermost()->object;
  const bool isAlias = !block && object && object->family <= Family::Bytes && variable.initializer;
  variable.storage = qualifiers.has(Qualifiers::GroupShared) ? Storage::GroupShared
                     : qualifiers.has(Qualifiers::Static) || isCgConstant || isAlias
                         ? Storage::Static
                     : block ? Storage::Local
                             : Storage::Uniform;
  // Other statics get their values before the entry point runs, when there are no locals.
  if (block && readsLocals && variable.storage == Storage::Static && variable.initializer &&
      !variable.initializer->isBad()) {
    if (variable.type->objects > 0 || (qualifiers.has(Qualifiers::Const) &&
                                       (isCg() || evaluator.evaluate(*variable.initializer))))
      variable.storage = Storage::Local;
    else
      block->push_back(initializeOnce(variable));
  }
  if (variable.type->isOpen() && variable.storage != Storage::Uniform) {
    diagnostics.error(variable.at, "'{}' needs a length or an initialiser", variable.name);
    variable.type = errorType();
  }
  if (variable.type->isInterface)
    variable.type = selectorOf(variable.type);
  declare(variable);
  if (!block && qualifiers.has(Qualifiers::Varying | Qualifiers::Out | Qualifiers::In))
    diagnostics.unsupported(variable.at, "a varying global", "make it a parameter of the entry");
  if (variable.storage != Storage::Local)
    return program.globals.push_back(&variable);
  Stmt &declaration = statement(Stmt::Kind::Declare, variable.at);
  declaration.variable = &variable;
  block->push_back(&declaration);
}

void Parser::parseDeclaration(std::vector<const Stmt *> *block, std::string_view buffer) {
  std::vector<Attribute> attributes = parseAttributes();
  const Specifiers specifiers = parseSpecifiers();
  if (specifiers.type->is(Kind::Struct) && take(";"))
    return;
  if (peek().isName() && peek(1) == "(") {
    if (block)
      diagnostics.fail(peek().at, "a function cannot be declared inside another");
    return parseFunction(specifiers, std::move(attributes));
  }
  do {
    const Token &name = peek();
    Variable &variable = parseDeclarator(specifiers);
    if (specifiers.isTypedef) {
      declareType(name, variable.type, specifiers.qualifiers.flags);
      continue;
    }
    variable.buffer = specifiers.isConstantBuffer ? variable.name : buffer;
    const std::ptrdiff_t firstNode = std::ssize(program.expressions);
    try {
      parseInitializer(variable);
    } catch (const Abandoned &) {
      variable.type = errorType();
      declare(variable);
      throw;
    }
    place(
        variable, block,
        std::any_of(program.expressions.begin() + firstNode, program.expressions.end(), needsCall));
  } while (take(","));
  // Effects often have none after a block of states.
  if (tokens[position - 1] != "}" || block || peek() == ";")
    expect(";");
}

Function &Parser::parseSignature(const Specifiers &specifiers, const Token &name,
                                 const Type *owner) {
  Function &result = program.functions.emplace_back(
      Function{.name = owner ? name.text.substr(name.text.rfind(':') + 1) : qualified(name.text),
               .at = name.at,
               .result = specifiers.type,
               .qualifiers = specifiers.qualifiers,
               .owner = owner,
               .profile = specifiers.profile,
               .outputPrimitive = specifiers.outputPrimitive});
  if (specifiers.type->isOpen())
    diagnostics.fail(name.at, "a function cannot return '{}'", specifiers.type->text());
  if (owner)
    result.parameters.push_back(
        &program.variables.emplace_back(Variable{"this", owner, name.at, Storage::Parameter}));
  expect("(");
  if (peek() == "void" && peek(1) == ")")
    next();
  for (bool isFirst = true; !take(")"); isFirst = false) {
    if (!isFirst && !take(","))
      expected("',' or ')'");
    parseAttributes();
    const Specifiers own = parseSpecifiers();
    Variable &parameter =
        peek().isName()
            ? parseDeclarator(own)
            : program.variables.emplace_back(Variable{"", own.type, peek().at, {}, own.qualifiers});
    parameter.storage = Storage::Parameter;
    if (parameter.type->is(Family::Stream) && !parameter.isOut())
      diagnostics.error(parameter.at, "the stream '{}' must be 'inout'", parameter.name);
    if (peek() == "=" && !parameter.type->isOpen() && !parameter.isOut())
      parseInitializer(parameter);
    parseDecorations(parameter);
    result.parameters.push_back(&parameter);
  }
  Variable decorations;
  parseDecorations(decorations);
  result.qualifiers.semantic = decorations.qualifiers.semantic;
  return result;
}

void Parser::parseFunction(const Specifiers &specifiers, std::vector<Attribute> attributes) {
  const Token &name = next();
  const std::size_t split = name.text.rfind("::");
  const Type *owner =
      split == std::string_view::npos ? nullptr : findType(name.text.substr(0, split));
  Function *declared = &parseSignature(specifiers, name, owner);
  declared->attributes = std::move(attributes);
  const std::vector<Function *> &others =
      owner ? owner->methods : scopes[0][declared->name].functions;
  const auto earlier = std::ranges::find_if(others, [&](const Function *other) {
    return other->name == declared->name && haveSameParameters(*other, *declared);
  });
  if (earlier == others.end()) {
    if (owner)
      diagnostics.fail(name.at, "'{}' declares no such method", owner->text());
    scopes[0][declared->name].functions.push_back(declared);
  } else if ((*earlier)->profile != declared->profile && (*earlier)->result == declared->result) {
    (*earlier)->otherProfiles.push_back(declared);
  } else if ((*earlier)->result != declared->result || ((*earlier)->body && peek() == "{")) {
    diagnostics.error(name.at, "'{}' is already declared with these parameters, on line {}",
                      name.text, (*earlier)->at.line);
  } else if (peek() == "{") {
    // Calls already point to the prototype, which also holds the defaults.
    Function &prototype = **earlier;
    for (std::size_t i = 0; i < prototype.parameters.size(); ++i)
      if (!declared->parameters[i]->initializer)
        declared->parameters[i]->initializer = prototype.parameters[i]->initializer;
    if (!std::ranges::equal(prototype.parameters, declared->parameters, {}, &Variable::isOut,
                            &Variable::isOut))
      diagnostics.error(name.at, "'{}' has other outputs on line {}", name.text, prototype.at.line);
    declared->isCalled = prototype.isCalled;
    declared->otherProfiles = prototype.otherProfiles;
    declared = &(prototype = *declared);
  }
  if (peek() == "{")
    parseBody(*declared);
  else
    expect(";");
}

void Parser::parseBody(Function &defined) {
  const Changed outer(function, &defined);
  const Changed outerLoops(loops, 0U);
  const Changed outerSwitches(switches, 0U);
  // A method of a local structure does not see the function's variables.
  std::deque<Scope> hidden(std::make_move_iterator(scopes.begin() + 1),
                           std::make_move_iterator(scopes.end()));
  scopes.resize(1);
  scopes.emplace_back();
  for (Variable *parameter : defined.parameters)
    if (!parameter->name.empty())
      declare(*parameter);
  defined.body = parseScoped();
  scopes.resize(1);
  std::ranges::move(hidden, std::back_inserter(scopes));
}

} // namespace heddle::hlsl
