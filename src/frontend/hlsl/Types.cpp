#include "frontend/hlsl/Types.h"

#include "support/Characters.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using enum ObjectKind::Family;
using enum ObjectKind::Flag;
using enum Dimension;

constexpr ObjectKind objectKinds[] = {
    {"sampler", Sampler},
    {"sampler1D", Sampler, D1},
    {"sampler2D", Sampler, D2},
    {"sampler3D", Sampler, D3},
    {"samplerCUBE", Sampler, Cube},
    {"samplerRECT", Sampler, Rectangle},
    {"sampler1DARRAY", Sampler, D1, Layered},
    {"sampler2DARRAY", Sampler, D2, Layered},
    {"samplerCUBEARRAY", Sampler, Cube, Layered},
    {"sampler1DSHADOW", Sampler, D1, Compares},
    {"sampler2DSHADOW", Sampler, D2, Compares},
    {"samplerRECTSHADOW", Sampler, Rectangle, Compares},
    {"SamplerState", Sampler, Unknown, Separate},
    {"SamplerComparisonState", Sampler, Unknown, Separate | Compares},
    {"texture", Texture},
    {"Texture1D", Texture, D1},
    {"Texture1DArray", Texture, D1, Layered},
    {"Texture2D", Texture, D2},
    {"Texture2DArray", Texture, D2, Layered},
    {"Texture2DMS", Texture, D2, Multisampled},
    {"Texture2DMSArray", Texture, D2, Multisampled | Layered},
    {"Texture3D", Texture, D3},
    {"TextureCube", Texture, Cube},
    {"TextureCubeArray", Texture, Cube, Layered},
    {"textureRECT", Texture, Rectangle},
    {"Buffer", Texture, Buffer},
    {"RWTexture1D", Texture, D1, Writable},
    {"RWTexture1DArray", Texture, D1, Writable | Layered},
    {"RWTexture2D", Texture, D2, Writable},
    {"RWTexture2DArray", Texture, D2, Writable | Layered},
    {"RWTexture3D", Texture, D3, Writable},
    {"RWBuffer", Texture, Buffer, Writable},
    {"StructuredBuffer", Structured},
    {"RWStructuredBuffer", Structured, Unknown, Writable},
    {"AppendStructuredBuffer", Structured, Unknown, Writable | Counted},
    {"ConsumeStructuredBuffer", Structured, Unknown, Writable | Counted},
    {"ByteAddressBuffer", Bytes},
    {"RWByteAddressBuffer", Bytes, Unknown, Writable},
    {"PointStream", Stream},
    {"LineStream", Stream},
    {"TriangleStream", Stream},
    {"InputPatch", Patch},
    {"OutputPatch", Patch},
    {"BlendState", State},
    {"DepthStencilState", State},
    {"RasterizerState", State},
    {"RenderTargetView", State},
    {"DepthStencilView", State},
    {"VertexShader", ObjectKind::Family::Shader},
    {"GeometryShader", ObjectKind::Family::Shader},
    {"PixelShader", ObjectKind::Family::Shader},
    {"ComputeShader", ObjectKind::Family::Shader},
    {"HullShader", ObjectKind::Family::Shader},
    {"DomainShader", ObjectKind::Family::Shader},
    {"string", String},
};

/// The first seven are in the order of Scalar.
constexpr std::pair<std::string_view, Scalar> scalarNames[] = {
    {"bool", Scalar::Bool},     {"int", Scalar::Int},         {"uint", Scalar::Uint},
    {"fixed", Scalar::Fixed},   {"half", Scalar::Half},       {"float", Scalar::Float},
    {"double", Scalar::Double}, {"dword", Scalar::Uint},      {"DWORD", Scalar::Uint},
    {"FLOAT", Scalar::Float},   {"min16float", Scalar::Half}, {"min10float", Scalar::Half},
    {"min16int", Scalar::Int},  {"min12int", Scalar::Int},    {"min16uint", Scalar::Uint},
    {"short", Scalar::Int},     {"char", Scalar::Int},        {"long", Scalar::Int},
    {"cfloat", Scalar::Float},  {"cint", Scalar::Int},
};

struct NumericTypes {
  Type scalar;
  Type vectors[4];
  Type matrices[4][4];
};

const NumericTypes &numericTypesOf(Scalar scalar) {
  static NumericTypes table[7];
  [[maybe_unused]] static const bool isFilled = [] {
    for (unsigned index = 0; index < std::size(table); ++index) {
      NumericTypes &types = table[index];
      const auto make = [&](Type::Kind kind, unsigned rows, unsigned columns, const Type *part) {
        Type type{kind, static_cast<Scalar>(index), rows, columns, part};
        type.numbers = rows * columns;
        return type;
      };
      types.scalar = make(Type::Kind::Scalar, 1, 1, nullptr);
      for (unsigned column = 0; column < 4; ++column) {
        types.vectors[column] = make(Type::Kind::Vector, 1, column + 1, &types.scalar);
        for (unsigned row = 0; row < 4; ++row)
          types.matrices[row][column] =
              make(Type::Kind::Matrix, row + 1, column + 1, &types.vectors[column]);
      }
    }
    return true;
  }();
  return table[static_cast<int>(scalar)];
}

} // namespace

const ObjectKind *findObjectKind(std::string_view name, bool ignoresCase) {
  for (const ObjectKind &kind : objectKinds)
    if (ignoresCase ? equalsIgnoringCase(kind.name, name) : kind.name == name)
      return &kind;
  return nullptr;
}

unsigned coordinatesOf(Dimension dimension) {
  if (dimension == D3 || dimension == Cube)
    return 3;
  return dimension == D1 || dimension == Buffer ? 1 : 2;
}

bool Type::derivesFrom(const Type *base) const {
  return std::ranges::find(bases, base) != bases.end();
}

unsigned Type::partCount() const {
  switch (kind) {
  case Kind::Vector:
    return columns;
  case Kind::Matrix:
    return rows;
  case Kind::Array:
    return length;
  default:
    return fields.size();
  }
}

unsigned Type::objectsBefore(unsigned index) const {
  if (objects == 0)
    return 0;
  if (!is(Kind::Struct))
    return index * element->objects;
  unsigned count = 0;
  for (unsigned i = 0; i < index; ++i)
    count += fields[i].type->objects;
  return count;
}

std::string Type::text() const {
  const std::string_view stem = scalarNames[static_cast<int>(scalar)].first;
  switch (kind) {
  case Kind::Scalar:
    return std::string(stem);
  case Kind::Vector:
    return fmt::format("{}{}", stem, columns);
  case Kind::Matrix:
    return fmt::format("{}{}x{}", stem, rows, columns);
  case Kind::Array: {
    std::string result = innermost()->text();
    for (const Type *level = this; level->is(Kind::Array); level = level->element)
      result += level->length ? fmt::format("[{}]", level->length) : "[]";
    return result;
  }
  case Kind::Struct:
    return std::string(name.empty() ? "struct" : name);
  case Kind::Object:
    return element && object->name != "texture"
               ? fmt::format("{}<{}>", object->name, element->text())
               : std::string(object->name);
  default:
    return "void";
  }
}

const Type *errorType() {
  static const Type type;
  return &type;
}

const Type *voidType() {
  static const Type type{Type::Kind::Void};
  return &type;
}

const Type *scalarType(Scalar scalar) { return &numericTypesOf(scalar).scalar; }

const Type *vectorType(Scalar scalar, unsigned length) {
  return &numericTypesOf(scalar).vectors[length - 1];
}

const Type *matrixType(Scalar scalar, unsigned rows, unsigned columns) {
  return &numericTypesOf(scalar).matrices[rows - 1][columns - 1];
}

const Type *numbersType(Scalar scalar, unsigned length) {
  return length == 1 ? scalarType(scalar) : vectorType(scalar, length);
}

const Type *withScalar(const Type *numeric, Scalar scalar) {
  if (numeric->is(Type::Kind::Matrix))
    return matrixType(scalar, numeric->rows, numeric->columns);
  return numeric->is(Type::Kind::Vector) ? vectorType(scalar, numeric->columns)
                                         : scalarType(scalar);
}

const Type *findNumericType(std::string_view name) {
  const auto isSize = [](char digit) { return digit >= '1' && digit <= '4'; };
  for (const auto &[stem, scalar] : scalarNames) {
    if (!name.starts_with(stem))
      continue;
    const std::string_view size = name.substr(stem.size());
    if (size.empty())
      return scalarType(scalar);
    if (size.size() == 1 && isSize(size[0]))
      return vectorType(scalar, size[0] - '0');
    if (size.size() == 3 && isSize(size[0]) && size[1] == 'x' && isSize(size[2]))
      return matrixType(scalar, size[0] - '0', size[2] - '0');
  }
  return nullptr;
}

const Type *findGlslType(std::string_view name) {
  const unsigned size = name.empty() ? 0 : name.back() - '0';
  if (size < 2 || size > 4)
    return nullptr;
  const std::string_view stem = name.substr(0, name.size() - 1);
  if (stem == "mat" || (stem.size() == 5 && stem == fmt::format("mat{}x", size)))
    return matrixType(Scalar::Float, size, size);
  if (stem != "vec" && stem != "ivec" && stem != "bvec")
    return nullptr;
  return vectorType(stem == "vec"    ? Scalar::Float
                    : stem == "ivec" ? Scalar::Int
                                     : Scalar::Bool,
                    size);
}

const Type *Types::arrayOf(const Type *element, unsigned length) {
  if (element->is(Type::Kind::Error))
    return element;
  return &arrays
              .try_emplace({element, length}, Type{.kind = Type::Kind::Array,
                                                   .element = element,
                                                   .length = length,
                                                   .numbers = element->numbers * length,
                                                   .objects = element->objects * length,
                                                   .depth = element->depth + 1})
              .first->second;
}

const Type *Types::objectOf(const ObjectKind *kind, const Type *element) {
  return &objects
              .try_emplace({kind, element}, Type{.kind = Type::Kind::Object,
                                                 .element = element,
                                                 .object = kind,
                                                 .objects = 1,
                                                 .depth = element ? element->depth + 1 : 0})
              .first->second;
}

Type &Types::newStruct(std::string_view name) {
  return structs.emplace_back(Type{.kind = Type::Kind::Struct, .name = name});
}

} // namespace heddle::hlsl
