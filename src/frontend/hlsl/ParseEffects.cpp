// Annotations, techniques, passes and blocks of states. States.cpp gives states their meaning.

#include "frontend/hlsl/Parser.h"
#include "support/Characters.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {

std::vector<const Variable *> Parser::parseAnnotations() {
  const Nesting nesting = nest();
  std::vector<const Variable *> annotations;
  if (!take("<"))
    return annotations;
  while (!peek().text.starts_with('>')) {
    if (take(";"))
      continue;
    Variable &annotation = parseDeclarator(parseSpecifiers());
    parseInitializer(annotation);
    annotations.push_back(&annotation);
    expect(";");
  }
  expectClosingAngle();
  return annotations;
}

void Parser::parseTechnique(Api api) {
  next();
  TechniqueDeclaration technique{peek().isName() ? next().text : "", api};
  technique.annotations = parseAnnotations();
  parseBraced([&] {
    if (!equalsIgnoringCase(peek().text, "pass"))
      expected("'pass'");
    const Location at = next().at;
    PassDeclaration pass{peek().isName() ? next().text : "", at};
    pass.annotations = parseAnnotations();
    pass.states = parseStates();
    technique.passes.push_back(std::move(pass));
  });
  program.techniques.push_back(std::move(technique));
}

StateAssignment Parser::parseState() {
  const Token &name = expectName("a state");
  StateAssignment state{name.text, name.at};
  if (take("[")) {
    state.index = integerOf(parseExpression(), "a state's index").value_or(0);
    expect("]");
  }
  const Changed outer(isInState, true);
  if (peek() == "(") {
    state.values = parseArguments();
  } else if (expect("=");
             peek().isName() && peek(1) == ";" && peek() != "true" && peek() != "false") {
    // A bare name is one of the state's words if it can be, and else a variable.
    Expr *word = checker.make(Expr::Kind::Word, scalarType(Scalar::Int), peek().at);
    word->text = next().text;
    word->variable = findVariable(word->text);
    state.values = {word};
  } else {
    parseList(state.values);
  }
  if (peek() != "}")
    expect(";");
  return state;
}

StateBlock Parser::parseStates() {
  StateBlock states;
  parseBraced([&] { states.push_back(parseState()); });
  return states;
}

void Parser::parseStateBlocks(Variable &variable) {
  const bool isArray = variable.type->is(Type::Kind::Array);
  if (isArray)
    expect("{");
  do {
    if (equalsIgnoringCase(peek().text, "sampler_state"))
      next();
    variable.states.push_back(parseStates());
  } while (isArray && take(",") && peek() != "}");
  if (isArray)
    expect("}");
  if (variable.type->isOpen())
    variable.type = program.types.arrayOf(variable.type->element, variable.states.size());
  if (variable.type->objects != variable.states.size())
    diagnostics.error(variable.at, "'{}' takes {} blocks of states, not {}", variable.name,
                      variable.type->objects, variable.states.size());
}

const Expr *Parser::parseCompile(bool isCall) {
  if (isCall)
    expect("(");
  const Token &profile = expectName("a profile");
  if (isCall)
    expect(",");
  while (peek().kind == Token::Kind::String) // Options for Cg's compiler.
    next();
  const Token &name = expectName("an entry point");
  const Changed outer(isInState, false);
  Exprs arguments = parseArguments();
  if (isCall)
    expect(")");

  const Symbol *symbol =
      find(name.text, [](const Symbol &each) { return !each.functions.empty(); });
  if (!symbol) {
    std::vector<std::string> names;
    for (const Function &each : program.functions)
      if (!each.isCalled && !each.owner && each.body)
        names.emplace_back(each.name);
    return checker.bad(name.at, "there is no entry point '{}'; there are {}", name.text,
                       quotedList(names));
  }
  std::vector<const Variable *> uniforms;
  for (const Function *entry : symbol->functions) {
    uniforms.clear();
    std::ranges::copy_if(entry->parameters, std::back_inserter(uniforms),
                         &Variable::isUniformParameter);
    // Those with no argument become parameters of the effect.
    if (arguments.size() > uniforms.size() ||
        (arguments.size() < uniforms.size() && entry != symbol->functions.back()))
      continue;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = checker.convert(arguments[i], uniforms[i]->type);
    Expr *node = checker.make(Expr::Kind::Compile,
                              program.types.objectOf(findObjectKind("PixelShader", false)),
                              profile.at, std::move(arguments));
    node->function = entry;
    node->text = profile.text;
    return node;
  }
  return checker.bad(name.at, "'{}' has {} uniform parameters, and gets {} arguments", name.text,
                     uniforms.size(), arguments.size());
}

const Expr *Parser::parseShader() {
  const Token &word = peek();
  if (take("compile") || take("CompileShader"))
    return parseCompile(word != "compile");
  if (equalsIgnoringCase(word.text, "asm"))
    diagnostics.unsupported(word.at, "a shader in assembly", "write it in HLSL or Cg");
  if (!take("ConstructGSWithSO") && !take("BindInterfaces"))
    return nullptr;
  const Exprs arguments = parseArguments();
  if (arguments.empty())
    return checker.bad(word.at, "'{}' needs a shader", word.text);
  if (word == "BindInterfaces")
    return bindInterfaces(arguments, word.at);
  Expr *node = checker.make(Expr::Kind::Convert, arguments[0]->type, word.at, {arguments[0]});
  node->text = word.text;
  return node;
}

} // namespace heddle::hlsl
