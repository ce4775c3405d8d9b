// Qualifiers, types and structures.

#include "frontend/hlsl/Parser.h"
#include "support/Characters.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using enum Qualifiers::Flag;
using Kind = Type::Kind;
using Primitive = Shader::Primitive;

constexpr unsigned maxTypeDepth = 32;

struct QualifierWord {
  std::string_view word;
  std::uint32_t flags = 0;
  std::optional<Primitive> primitive{};
  bool isOutput = false;
};

// clang-format off
constexpr QualifierWord qualifierWords[] = {
    {"in", In}, {"out", Out}, {"inout", In | Out}, {"uniform", Uniform}, {"static", Static},
    {"const", Const}, {"groupshared", GroupShared}, {"row_major", RowMajor},
    {"column_major", ColumnMajor}, {"nointerpolation", Flat}, {"flat", Flat},
    {"noperspective", NoPerspective}, {"centroid", Centroid}, {"sample", PerSample},
    {"varying", Varying}, {"precise", Precise}, {"linear"}, {"extern"}, {"shared"}, {"volatile"},
    {"inline"}, {"snorm"}, {"unorm"}, {"globallycoherent"}, {"packed"}, {"export"}, {"typedef"},
    {"point", 0, Primitive::Points}, {"POINT", 0, Primitive::Points},
    {"line", 0, Primitive::Lines}, {"LINE", 0, Primitive::Lines},
    {"triangle", 0, Primitive::Triangles}, {"TRIANGLE", 0, Primitive::Triangles},
    {"lineadj", 0, Primitive::LinesWithAdjacency}, {"LINE_ADJ", 0, Primitive::LinesWithAdjacency},
    {"triangleadj", 0, Primitive::TrianglesWithAdjacency},
    {"TRIANGLE_ADJ", 0, Primitive::TrianglesWithAdjacency},
    {"POINT_OUT", 0, Primitive::Points, true}, {"LINE_OUT", 0, Primitive::Lines, true},
    {"TRIANGLE_OUT", 0, Primitive::Triangles, true},
};
// clang-format on

const QualifierWord *findQualifier(std::string_view word) {
  const auto *row = std::ranges::find(qualifierWords, word, &QualifierWord::word);
  return row == std::end(qualifierWords) ? nullptr : row;
}

bool isTemplate(std::string_view word) {
  return equalsIgnoringCase(word, "vector") || equalsIgnoringCase(word, "matrix") ||
         word == "AttribArray" || word == "ConstantBuffer";
}

/// A profile, or a family of them such as `vs` or `ps_2`.
bool namesProfiles(std::string_view word) {
  const std::string_view family = word.substr(0, word.find('_'));
  return family == "vs" || family == "ps" || stageOfProfile(word);
}

bool isStructWord(const Token &token) {
  return token == "struct" || token == "class" || token == "interface";
}

} // namespace

bool Parser::startsType(std::size_t ahead) {
  const Token &token = peek(ahead);
  return token.isName() &&
         (findType(token.text) || token == "void" || token == "unsigned" || isStructWord(token) ||
          isTemplate(token.text) || findObjectKind(token.text, true));
}

bool Parser::startsQualifier(std::size_t ahead) {
  const std::string_view word = peek(ahead).text;
  return peek(ahead + 1).isName() && findQualifier(word) && !findType(word);
}

Parser::Specifiers Parser::parseSpecifiers() {
  Specifiers specifiers;
  const bool isRowMajor = peek().isRowMajor;
  for (;;) {
    if (startsQualifier()) {
      const QualifierWord &row = *findQualifier(next().text);
      specifiers.qualifiers.flags |= row.flags;
      specifiers.isTypedef |= row.word == "typedef";
      if (row.primitive)
        (row.isOutput ? specifiers.outputPrimitive : specifiers.qualifiers.primitive) =
            row.primitive;
    } else if (isCg() && peek(1).isName() && peek(2).isName() && !startsType() &&
               namesProfiles(peek().text)) {
      specifiers.profile = next().text;
    } else if ((peek().text.starts_with("PATCH") || peek() == "gp5tcp" || peek() == "gp5tep") &&
               !startsType()) {
      diagnostics.unsupported(peek().at, "tessellation", "tessellate the mesh beforehand");
    } else {
      break;
    }
  }
  specifiers.type = parseType(specifiers);
  if (peek() == "const" && take("const"))
    specifiers.qualifiers.flags |= Const;
  if (isRowMajor && !specifiers.isTypedef && !specifiers.qualifiers.has(ColumnMajor))
    specifiers.qualifiers.flags |= RowMajor;
  if (peek() == "[")
    specifiers.type = parseLengths(specifiers.type);
  return specifiers;
}

unsigned Parser::parseSize() {
  expect(",");
  const Location at = peek().at;
  const std::int64_t size = integerOf(parseAngled(), "a size").value_or(1);
  if (size < 1 || size > 4)
    diagnostics.fail(at, "a vector or a matrix has a size from 1 to 4, not {}", size);
  return size;
}

const Type *Parser::parseTemplate(std::string_view name) {
  const bool isMatrix = equalsIgnoringCase(name, "matrix");
  const bool isNumeric = isMatrix || equalsIgnoringCase(name, "vector");
  if (isNumeric && peek() != "<")
    return isMatrix ? matrixType(Scalar::Float, 4, 4) : vectorType(Scalar::Float, 4);
  expect("<");
  const Location at = peek().at;
  const Type *type = parseSpecifiers().type;
  if (isNumeric) {
    if (!type->is(Kind::Scalar))
      diagnostics.fail(at, "'{}' needs a scalar type, not '{}'", name, type->text());
    const unsigned first = parseSize();
    type =
        isMatrix ? matrixType(type->scalar, first, parseSize()) : vectorType(type->scalar, first);
  } else if (name == "AttribArray") {
    type = program.types.arrayOf(type, 0);
  }
  expectClosingAngle();
  return type;
}

const Type *Parser::parseObjectType(const ObjectKind *kind) {
  const bool isTexture = kind->family == ObjectKind::Family::Texture;
  if (!kind->hasElement() || (isTexture && peek() != "<"))
    return program.types.objectOf(kind, isTexture ? vectorType(Scalar::Float, 4) : nullptr);
  expect("<");
  const Location at = peek().at;
  const Type *element = parseSpecifiers().type;
  if (take(","))
    parseAngled();
  expectClosingAngle();
  if (element->numbers == 0 || element->objects > 0 ||
      (isTexture && (!element->isNumeric() || element->is(Kind::Matrix) ||
                     element->scalar == Scalar::Bool || element->scalar == Scalar::Double)))
    diagnostics.fail(at, "a '{}' cannot hold '{}'", kind->name, element->text());
  return program.types.objectOf(kind, element);
}

const Type *Parser::parseType(Specifiers &specifiers) {
  const Nesting nesting = nest();
  if (isStructWord(peek()) && !findType(peek().text))
    return parseStruct();
  const Token &name = expectName("a type");
  if (const Symbol *symbol =
          find(name.text, [](const Symbol &each) { return each.type != nullptr; })) {
    specifiers.qualifiers.flags |= symbol->typeFlags;
    return symbol->type;
  }
  if (const Type *type = findType(name.text))
    return type;
  if (name == "void")
    return voidType();
  if (name == "unsigned")
    return findNumericType(peek().text) ? withScalar(findNumericType(next().text), Scalar::Uint)
                                        : scalarType(Scalar::Uint);
  specifiers.isConstantBuffer = name == "ConstantBuffer";
  if (isTemplate(name.text))
    return parseTemplate(name.text);
  if (const ObjectKind *kind = findObjectKind(name.text, true))
    return parseObjectType(kind);
  if (!peek().isName())
    diagnostics.fail(name.at, "the type '{}' is not declared", name.text);
  diagnostics.error(name.at, "the type '{}' is not declared", name.text);
  return errorType();
}

const Type *Parser::parseLengths(const Type *element) {
  const Nesting nesting = nest();
  const Location at = peek().at;
  if (!take("["))
    return element;
  const std::optional<std::int64_t> length =
      peek() == "]" ? 0 : integerOf(parseAssignment(), "an array's length");
  const bool isUnsized = tokens[position - 1] == "[";
  expect("]");
  element = parseLengths(element);
  if (!length || element->is(Kind::Error))
    return errorType();
  if (element->is(Kind::Void) || !element->isComplete ||
      (element->is(Kind::Array) && element->length == 0))
    diagnostics.fail(at, "there are no arrays of '{}'", element->text());
  if (*length < 1 && !isUnsized)
    diagnostics.fail(at, "an array's length must be positive, not {}", *length);
  if (*length * std::max(1U, element->numbers + element->objects) > maxComponents ||
      element->depth >= maxTypeDepth)
    diagnostics.fail(at, "this array passes the limit of {} scalars, or of {} levels",
                     maxComponents, maxTypeDepth);
  return program.types.arrayOf(element, *length);
}

void Parser::parseMember(Type &type, std::vector<std::pair<Function *, std::size_t>> &bodies) {
  parseAttributes();
  const Specifiers specifiers = parseSpecifiers();
  if (peek(1) == "(") {
    Function &method = parseSignature(specifiers, expectName("a name"), &type);
    // It takes the place of its base's.
    std::erase_if(type.methods, [&](const Function *other) {
      return other->name == method.name &&
             std::ranges::equal(std::span(other->parameters).subspan(1),
                                std::span(method.parameters).subspan(1), {}, &Variable::type,
                                &Variable::type);
    });
    type.methods.push_back(&method);
    if (peek() != "{")
      return expect(";");
    bodies.emplace_back(&method, position);
    return skipBraces();
  }
  if (specifiers.qualifiers.has(Static))
    diagnostics.unsupported(peek().at, "a static member", "declare it outside the structure");
  do {
    Variable &member = parseDeclarator(specifiers);
    if (member.type->isOpen() || !member.type->innermost()->isComplete)
      diagnostics.fail(member.at, "a member cannot have the type '{}'", member.type->text());
    if (std::ranges::count(type.fields, member.name, &Field::name) > 0 && type.bases.empty())
      diagnostics.error(member.at, "'{}' already has a member '{}'", type.text(), member.name);
    if (take("="))
      diagnostics.unsupported(member.at, "a member's initialiser", "initialise the variable");
    type.fields.push_back({member.name, member.type, member.qualifiers, member.at});
  } while (take(","));
  expect(";");
}

const Type *Parser::parseStruct() {
  const bool isInterface = next() == "interface";
  const Token name = peek().isName() ? next() : Token{.at = peek().at};
  if (const Type *known = findType(name.text); known && peek() != "{" && peek() != ":")
    return known;
  Type &type = program.types.newStruct(qualified(name.text));
  type.isInterface = isInterface;
  for (bool hasBase = take(":"); hasBase; hasBase = take(",")) {
    const Token &baseName = expectName("a base");
    const Type *base = findType(baseName.text);
    if (!base || !base->is(Kind::Struct) || !base->isComplete ||
        (!base->fields.empty() && !type.fields.empty()) ||
        base->bases.size() + type.bases.size() >= maxTypeDepth)
      diagnostics.fail(baseName.at, "'{}' cannot be a base of '{}'", baseName.text, name.text);
    type.bases.push_back(base);
    type.bases.insert(type.bases.end(), base->bases.begin(), base->bases.end());
    type.fields.insert(type.fields.end(), base->fields.begin(), base->fields.end());
    if (!base->isInterface || isInterface)
      type.methods.insert(type.methods.end(), base->methods.begin(), base->methods.end());
  }
  if (!name.text.empty())
    declareType(name, &type);

  // A method may use the members that follow it.
  std::vector<std::pair<Function *, std::size_t>> bodies;
  type.isComplete = false;
  parseBraced([&] { parseMember(type, bodies); });
  type.isComplete = true;
  std::uint64_t size = 0;
  for (const Field &field : type.fields) {
    size += field.type->numbers + field.type->objects;
    type.numbers += field.type->numbers;
    type.objects += field.type->objects;
    type.depth = std::max(type.depth, field.type->depth + 1);
  }
  if (size > maxComponents || type.depth > maxTypeDepth)
    diagnostics.stop(name.at, fmt::format("this structure passes the limit of {} scalars, or of {} "
                                          "levels",
                                          maxComponents, maxTypeDepth));
  const Changed after(position, position);
  for (const auto &[method, start] : bodies) {
    position = start;
    parseBody(*method);
  }
  return &type;
}

} // namespace heddle::hlsl
