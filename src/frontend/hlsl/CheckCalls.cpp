// Calls: the choice among overloads, intrinsics, and the methods of objects.

#include "frontend/hlsl/Checker.h"
#include "frontend/hlsl/Intrinsics.h"
#include "frontend/hlsl/Methods.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;
using Family = ObjectKind::Family;
using Form = TextureFunction::Form;

/// The name of a function such as h4tex2Dproj, taken apart.
struct TextureName {
  TextureFunction function;
  const Type *result = vectorType(Scalar::Float, 4);
};

std::optional<TextureName> readTextureName(std::string_view name) {
  const auto take = [&](std::string_view part) {
    const bool isNext = name.starts_with(part);
    name.remove_prefix(isNext ? part.size() : 0);
    return isNext;
  };
  TextureName read;
  if (name.size() > 2 && name[1] >= '1' && name[1] <= '4') {
    const unsigned length = name[1] - '0';
    if (!take("f") && !take("h") && !take("x"))
      return std::nullopt;
    read.result = numbersType(Scalar::Float, length);
    name.remove_prefix(1);
  }
  const std::pair<std::string_view, Dimension> stems[] = {{"tex1D", Dimension::D1},
                                                          {"tex2D", Dimension::D2},
                                                          {"tex3D", Dimension::D3},
                                                          {"texCUBE", Dimension::Cube},
                                                          {"texRECT", Dimension::Rectangle}};
  const auto *stem = std::ranges::find_if(stems, [&](const auto &row) { return take(row.first); });
  if (stem == std::end(stems))
    return std::nullopt;
  read.function.dimension = stem->second;
  read.function.isLayered = stem->second != Dimension::D3 && take("ARRAY");
  read.function.compares = coordinatesOf(stem->second) < 3 && take("cmp");
  constexpr std::string_view forms[] = {"grad", "proj", "lod", "bias", "fetch", "size"};
  if (const auto *form = std::ranges::find(forms, name); form != std::end(forms))
    read.function.form = static_cast<Form>(form - std::begin(forms));
  else if (!name.empty())
    return std::nullopt;
  read.function.hasGradients = name == "grad";
  return read;
}

std::string signatureOf(const Function &function) {
  std::string text;
  for (const Variable *parameter : std::span(function.parameters).subspan(function.owner ? 1 : 0))
    text += (text.empty() ? "" : ", ") + std::string(parameter->isOut() ? "out " : "") +
            parameter->type->text();
  return fmt::format("{}({})", function.name, text);
}

std::string signaturesOf(std::span<Function *const> functions) {
  std::vector<std::string> signatures;
  for (const Function *function : functions)
    signatures.push_back(signatureOf(*function));
  return quotedList(signatures);
}

/// Null if the arguments' common scalar does not suit the letter.
std::optional<Scalar> scalarOfLetter(char letter, Scalar common) {
  switch (letter) {
  case 'f':
    return isFloating(common) ? std::min(common, Scalar::Float) : Scalar::Float;
  case 'r':
    return isFloating(common) ? common : Scalar::Float;
  case 'i':
    if (isFloating(common))
      return std::nullopt;
    [[fallthrough]];
  case 'n':
    return std::max(common, Scalar::Int);
  case 'a':
    return common;
  default:
    return static_cast<Scalar>(std::string_view("BIU..FD").find(letter));
  }
}

std::string_view withoutMark(std::string_view word) { return word.substr(word.size() - 2); }

} // namespace

bool isTextureFunction(std::string_view name) { return readTextureName(name).has_value(); }

Checker::Choice Checker::choose(std::span<Function *const> functions, const Exprs &arguments) {
  Choice best;
  for (Function *function : functions) {
    const std::vector<Variable *> &parameters = function->parameters;
    bool fits = arguments.size() <= parameters.size();
    unsigned sum = 0;
    for (std::size_t i = 0; fits && i < parameters.size(); ++i) {
      const Variable &parameter = *parameters[i];
      if (i >= arguments.size()) {
        fits = parameter.initializer != nullptr;
        continue;
      }
      const Type *given = arguments[i]->type;
      const auto in = parameter.isIn() ? cost(given, parameter.type, arguments[i]->isLiteral) : 0;
      const auto out =
          parameter.isOut() && !parameter.type->isOpen() ? cost(parameter.type, given) : 0;
      fits = (in && out &&
              (parameter.isIn() || !parameter.type->isOpen() || cost(given, parameter.type))) ||
             parameter.type->is(Kind::Error);
      sum += in.value_or(0) + out.value_or(0);
    }
    if (fits && (!best.function || sum < best.cost))
      best = {function, sum};
    else if (fits && sum == best.cost)
      best.isAmbiguous = true;
  }
  return best;
}

const Expr *Checker::callFunction(const Choice &choice, Exprs arguments, Location at) {
  Function &function = *choice.function;
  if (choice.isAmbiguous && !isCg())
    return bad(at, "several overloads of '{}' fit ({}) equally well", function.name,
               typesOf(arguments));
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const Variable &parameter = *function.parameters[i];
    if (i == arguments.size())
      arguments.push_back(parameter.initializer);
    else if (parameter.isOut() && !parameter.type->object && !checkWritable(arguments[i]))
      return bad();
    else if (!parameter.isOut() && (i > 0 || !function.owner))
      arguments[i] = convert(arguments[i], parameter.type);
  }
  if (anyIsBad(arguments))
    return bad();
  // A method may change its object.
  if (Variable *root = function.owner ? rootOf(arguments[0]) : nullptr) {
    root->writtenParts.emplace();
    root->isWritten |= (!function.body || function.parameters[0]->isWritten) &&
                       root->storage != Variable::Storage::Uniform &&
                       !root->qualifiers.has(Qualifiers::Const | Qualifiers::Uniform);
  }
  function.isCalled = true;
  Expr *node = make(Expr::Kind::Call, function.result, at, std::move(arguments));
  node->function = &function;
  return node;
}

const Expr *Checker::callIntrinsic(const Intrinsic &intrinsic, const Exprs &arguments,
                                   Location at) {
  const int count = arguments.size();
  if (!signatureWord(intrinsic.signature, count).empty() ||
      signatureWord(intrinsic.signature, count - 1).empty())
    return nullptr;
  const bool isAtomic = signatureWord(intrinsic.signature, 0).starts_with('&');
  const Type *shape = scalarType(Scalar::Float);
  Exprs deciding;
  for (int i = 0; i < count; ++i) {
    const std::string_view word = signatureWord(intrinsic.signature, i);
    const Type *type = arguments[i]->type;
    if (!type->isNumeric() || (word.ends_with('v') && type->rows > 1 && type->columns > 1))
      return nullptr;
    if (word.starts_with('>'))
      continue;
    if (word.ends_with('v') && type->is(Kind::Matrix))
      type = vectorType(type->scalar, type->numbers);
    if (word.ends_with('*') || word.ends_with('v'))
      shape = commonShape(shape, type);
    if (!shape)
      return nullptr;
    if (isAtomic ? i == 0 : word[0] >= 'a')
      deciding.push_back(arguments[i]);
  }
  const Scalar common = commonScalar(deciding);
  const auto typeOf = [&](std::string_view word, const Type *own) -> const Type * {
    const std::optional<Scalar> scalar = scalarOfLetter(word[0], common);
    if (!scalar)
      return nullptr;
    if (word[1] >= '1' && word[1] <= '4')
      return numbersType(*scalar, word[1] - '0');
    return withScalar(word[1] == 'm' ? own : shape, *scalar);
  };

  std::vector<const Type *> formals;
  for (int i = 0; i < count; ++i) {
    const std::string_view word = signatureWord(intrinsic.signature, i);
    const Type *given = arguments[i]->type;
    const Type *formal = formals.emplace_back(typeOf(withoutMark(word), given));
    if (!formal || !(word[0] == '>' ? cost(formal, given) : cost(given, formal)) ||
        (word[0] == '&' && (!given->isSingle() || !isInteger(given->scalar))))
      return nullptr;
  }
  const std::string_view word = signatureWord(intrinsic.signature, -1);
  const Type *result = word == "-"   ? voidType()
                       : word == "?" ? intrinsic.resultOf(formals)
                                     : typeOf(word, nullptr);
  if (!result)
    return nullptr;
  Exprs operands = arguments;
  for (int i = 0; i < count; ++i)
    if (signatureWord(intrinsic.signature, i).size() == 2)
      operands[i] = convert(operands[i], formals[i]);
    else if (!checkWritable(operands[i]))
      return bad();
  if (anyIsBad(operands))
    return bad();
  Expr *node = make(Expr::Kind::Intrinsic, result, at, std::move(operands));
  node->intrinsic = &intrinsic;
  node->formals = std::move(formals);
  return node;
}

const Expr *Checker::callTextureFunction(std::string_view name, Exprs arguments, Location at) {
  auto [function, result] = *readTextureName(name);
  const ObjectKind *sampler = arguments.empty() ? nullptr : arguments[0]->type->object;
  if (arguments.size() < 2 || arguments.size() > 5 || !sampler ||
      sampler->family != Family::Sampler ||
      (sampler->dimension != Dimension::Unknown &&
       (sampler->dimension != function.dimension ||
        sampler->has(ObjectKind::Layered) != function.isLayered)) ||
      (arguments.size() < 4 && function.hasGradients))
    return bad(at, "'{}' cannot take ({})", name, typesOf(arguments));

  const unsigned axes = coordinatesOf(function.dimension);
  function.compares |= sampler->has(ObjectKind::Compares);
  function.hasGradients = arguments.size() >= 4;
  function.hasOffset = arguments.size() % 2 == 1;
  const unsigned needed = axes + function.isLayered + function.compares;
  const bool isPlain = function.form == Form::Plain;
  if (needed + !isPlain > 4 ||
      (function.hasGradients && !isPlain && function.form != Form::Project) ||
      (function.dimension == Dimension::Cube &&
       (function.hasOffset || function.form == Form::Fetch)))
    return bad(at, "'{}' cannot take ({})", name, typesOf(arguments));

  // The divisor, level or bias is the last component.
  const unsigned given = arguments[1]->type->numbers;
  const unsigned length = isPlain ? needed : isCg() && given > needed && given < 4 ? given : 4;
  const Scalar scalar = function.form == Form::Fetch ? Scalar::Int : Scalar::Float;
  if (function.form == Form::Size)
    result = vectorType(Scalar::Int, 3);
  arguments[1] = convert(
      arguments[1],
      function.form == Form::Size ? scalarType(Scalar::Int) : numbersType(scalar, length), false);
  for (std::size_t i = 2; i < arguments.size(); ++i) {
    const bool isOffset = function.hasOffset && i + 1 == arguments.size();
    arguments[i] =
        convert(arguments[i], numbersType(isOffset ? Scalar::Int : Scalar::Float, axes), false);
  }
  if (anyIsBad(arguments))
    return bad();
  Expr *node = make(Expr::Kind::TextureFunction, result, at, std::move(arguments));
  node->texture = function;
  return node;
}

const Expr *Checker::call(std::string_view name, std::span<Function *const> functions,
                          Exprs arguments, Location at) {
  if (anyIsBad(arguments))
    return bad();
  const Choice choice = choose(functions, arguments);
  if (choice.function && choice.cost < reshapingCost)
    return callFunction(choice, std::move(arguments), at);
  // An intrinsic fits any shape, so it goes before a function that would change one.
  std::span<const Intrinsic> intrinsics = findIntrinsics(name);
  if (!isCg() && !intrinsics.empty() && intrinsics[0].where == Intrinsic::Where::OnlyCg)
    intrinsics = intrinsics.subspan(1);
  for (const Intrinsic &intrinsic : intrinsics)
    if (const Expr *node = callIntrinsic(intrinsic, arguments, at))
      return node;
  if (choice.function)
    return callFunction(choice, std::move(arguments), at);
  if (isTextureFunction(name))
    return callTextureFunction(name, std::move(arguments), at);
  if (!functions.empty())
    return bad(at, "'{}' cannot take ({}); there {} {}", name, typesOf(arguments),
               functions.size() == 1 ? "is" : "are", signaturesOf(functions));
  if (!intrinsics.empty())
    return bad(at, "'{}' cannot take ({})", name, typesOf(arguments));
  for (const std::string_view stem :
       {"EvaluateAttribute", "GetRenderTargetSample", "Wave", "Process2DQuadTess",
        "ProcessQuadTess", "ProcessTriTess", "ProcessIsolineTess", "msad4", "printf", "flatAttrib"})
    if (name.starts_with(stem))
      diagnostics.unsupported(at, fmt::format("the intrinsic '{}'", name), "do without it");
  return bad(at, "the function '{}' is not declared", name);
}

const Expr *Checker::measure(const Method &method, Exprs operands, Location at) {
  const Type *type = operands[0]->type;
  const ObjectKind &kind = *type->object;
  const std::size_t wanted = kind.family == Family::Texture
                                 ? extentsOf(kind.dimension, kind.has(ObjectKind::Layered)) +
                                       kind.has(ObjectKind::Multisampled)
                                 : 1 + (kind.family == Family::Structured);
  const bool takesLevel =
      kind.family == Family::Texture && hasLevels(kind) && operands.size() == wanted + 3;
  if (operands.size() != wanted + 1 && !takesLevel)
    return bad(at, "'GetDimensions' of '{}' gives {} numbers", type->text(), wanted);
  if (takesLevel)
    operands[1] = convert(operands[1], scalarType(Scalar::Int));
  for (const Expr *output : std::span(operands).subspan(1 + takesLevel))
    if (!output->type->isNumeric() || !checkWritable(output))
      return bad(output->at, "'GetDimensions' needs a variable for each number");
  Expr *node = make(Expr::Kind::Method, voidType(), at, std::move(operands));
  node->method = &method;
  node->text = takesLevel ? "l" : "";
  return node;
}

const Expr *Checker::callObject(const Expr *object, std::string_view name, Exprs arguments,
                                Location at) {
  using enum Method::Action;
  const Type *type = object->type;
  const ObjectKind &kind = *type->object;
  const bool isWritable = kind.has(ObjectKind::Writable);
  if (kind.family == Family::Bytes && isWritable && name.starts_with("Interlocked") &&
      !arguments.empty()) {
    arguments[0] = make(Expr::Kind::Index, scalarType(Scalar::Uint), at,
                        {object, convert(arguments[0], scalarType(Scalar::Uint))});
    return call(name, {}, std::move(arguments), at);
  }
  const auto suits = [&](const Method &row) {
    if (row.family != kind.family || (kind.family == Family::Texture && kind.name == "texture"))
      return false;
    if (kind.dimension == Dimension::D3 && row.roles.find('r') != std::string_view::npos)
      return false;
    if (row.action == Gather)
      return hasLevels(kind) && extentsOf(kind.dimension, false) == 2;
    if (row.action == Sample || row.action == Level)
      return hasLevels(kind);
    if (row.action == Load)
      return kind.dimension != Dimension::Cube;
    return isWritable || row.action < StoreWords || row.action > Decrement;
  };
  const Method *method = nullptr;
  std::vector<std::string> names;
  for (const Method &row : methods)
    if (suits(row) && names.emplace_back(row.name) == name)
      method = &row;
  if (!method)
    return bad(at, "'{}' has no method '{}'; it has {}", type->text(), name, quotedList(names));
  arguments.insert(arguments.begin(), object);
  if (method->action == Measure)
    return measure(*method, std::move(arguments), at);

  std::string roles(method->roles);
  if (!kind.has(ObjectKind::Multisampled))
    std::erase(roles, 'm');
  if (arguments.size() <= roles.size() || kind.dimension == Dimension::Cube ||
      kind.dimension == Dimension::Buffer || isWritable)
    std::erase(roles, 'o');
  if (arguments.size() != roles.size() + 1)
    return bad(at, "'{}' of '{}' cannot take ({})", name, type->text(),
               typesOf(std::span(arguments).subspan(1)));
  const unsigned axes = coordinatesOf(kind.dimension);
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const Expr *&argument = arguments[i + 1];
    const Type *formal = nullptr;
    // clang-format off
    switch (roles[i]) {
    case 's':
      program.samplesObjects = true;
      if (!argument->type->is(Family::Sampler))
        return bad(argument->at, "'{}' needs a sampler, not '{}'", name, argument->type->text());
      continue;
    case 'c': formal = numbersType(Scalar::Float, positionsOf(kind)); break;
    case 'd': case 'x': case 'y': formal = numbersType(Scalar::Float, axes); break;
    case 'p': formal = numbersType(Scalar::Int, positionsOf(kind) + hasLevels(kind)); break;
    case 'o': formal = numbersType(Scalar::Int, axes); break;
    case 'm': case 'u': formal = scalarType(Scalar::Uint); break;
    case 'w': formal = numbersType(Scalar::Uint, method->detail); break;
    case 'e': formal = type->element; break;
    default: formal = scalarType(Scalar::Float);
    }
    // clang-format on
    argument = convert(argument, formal, roles[i] != 'p');
    if (argument->isBad())
      return argument;
  }

  const Type *result = voidType();
  const bool compares = roles.find('r') != std::string::npos;
  if (method->action == Gather)
    result = vectorType(compares ? Scalar::Float : type->element->scalar, 4);
  else if (method->action == Level || compares)
    result = scalarType(Scalar::Float);
  else if (method->action == Sample || method->action == Load || method->action == Consume)
    result = type->element;
  else if (method->action == LoadWords || method->action == Increment ||
           method->action == Decrement)
    result = numbersType(Scalar::Uint, std::max(method->detail, 1U));
  Expr *node = make(Expr::Kind::Method, result, at, std::move(arguments));
  node->method = method;
  node->text = program.texts.emplace_back(std::move(roles));
  return node;
}

const Expr *Checker::method(const Expr *object, std::string_view name, Exprs arguments,
                            Location at) {
  if (object->isBad() || anyIsBad(arguments))
    return bad();
  if (object->type->object)
    return callObject(object, name, std::move(arguments), at);
  std::vector<Function *> functions;
  for (Function *function : object->type->methods)
    if (function->name == name)
      functions.push_back(function);
  if (functions.empty())
    return bad(at, "'{}' has no method '{}'", object->type->text(), name);
  arguments.insert(arguments.begin(), object);
  const Choice choice = choose(functions, arguments);
  if (!choice.function)
    return bad(at, "'{}' cannot take ({}); it has {}", name,
               typesOf(std::span(arguments).subspan(1)), signaturesOf(functions));
  return callFunction(choice, std::move(arguments), at);
}

const Expr *Checker::texelOf(const Expr *texture, const Expr *which, const Expr *position,
                             Location at) {
  const ObjectKind &kind = *texture->type->object;
  if (!hasLevels(kind) || kind.dimension == Dimension::Cube)
    return method(texture, "Load", {position, which}, at);
  const Type *whole = vectorType(Scalar::Int, positionsOf(kind) + 1);
  return method(texture, "Load", {construct(whole, {position, which}, at, false)}, at);
}

const Expr *Checker::emitVertex(Exprs arguments, std::vector<std::string_view> semantics,
                                Location at) {
  if (anyIsBad(arguments))
    return bad();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    // An argument has the semantic of the input that it is.
    const Expr *source = arguments[i];
    while (source->kind == Expr::Kind::Index || source->kind == Expr::Kind::Swizzle ||
           (source->kind == Expr::Kind::Binary && !source->isLiteral))
      source = source->operands[0];
    if (semantics[i].empty() && source->kind == Expr::Kind::Member)
      semantics[i] = source->operands[0]->type->fields[source->selection[0]].qualifiers.semantic;
    else if (semantics[i].empty() && source->variable)
      semantics[i] = source->variable->qualifiers.semantic;
    if (arguments[i]->type->numbers == 0 ||
        (semantics[i].empty() && !arguments[i]->type->is(Kind::Struct)))
      return bad(arguments[i]->at, "this argument of 'emitVertex' needs a semantic, as in "
                                   "`value : COLOR`");
  }
  Expr *node = make(Expr::Kind::EmitVertex, voidType(), at, std::move(arguments));
  node->semantics = std::move(semantics);
  return node;
}

} // namespace heddle::hlsl
