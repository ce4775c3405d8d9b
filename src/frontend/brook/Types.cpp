#include "frontend/brook/Types.h"

#include "support/Rounding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heddle::brook {
namespace {

constexpr unsigned maxDepth = 64;

struct ScalarRow {
  std::string_view name;
  std::string_view onDevice;
  char letter;
  unsigned bytes;
};

/// By Scalar.
constexpr auto scalars = std::to_array<ScalarRow>({
    {"bool", "bool", 'b', 1},
    {"char", "signed char", 'c', 1},
    {"uchar", "unsigned char", 'C', 1},
    {"short", "short", 's', 2},
    {"ushort", "unsigned short", 'S', 2},
    {"fixed", "__brook::Fixed<unsigned char>", 'x', 1},
    {"shortfixed", "__brook::Fixed<unsigned short>", 'y', 2},
    {"int", "int", 'i', 4},
    {"uint", "unsigned", 'I', 4},
    {"long", "long", 'l', 8},
    {"unsigned long", "unsigned long", 'L', 8},
    {"float", "float", 'f', 4},
    {"double", "double", 'd', 8},
});

/// The system's headers are not read, so kernels know these by themselves.
constexpr auto synonyms = std::to_array<std::pair<std::string_view, Scalar>>({
    {"int8_t", Scalar::Char},
    {"uint8_t", Scalar::UChar},
    {"int16_t", Scalar::Short},
    {"uint16_t", Scalar::UShort},
    {"int32_t", Scalar::Int},
    {"uint32_t", Scalar::UInt},
    {"int64_t", Scalar::Long},
    {"uint64_t", Scalar::ULong},
    {"size_t", Scalar::ULong},
});

const ScalarRow &rowOf(Scalar scalar) { return scalars.at(static_cast<std::size_t>(scalar)); }

void requireSmall(const Token &at, std::uint64_t bytes, unsigned depth) {
  if (bytes > Types::maxBytes)
    fail(at, fmt::format("a value in a kernel has at most {} bytes; keep more in a gather stream",
                         Types::maxBytes));
  if (depth > maxDepth)
    fail(at, fmt::format("arrays and structures nest at most {} deep", maxDepth));
}

/// A '.' and a count stand for padding.
void appendLayout(const Type &type, std::string &layout) {
  const auto pad = [&](unsigned &offset, unsigned alignment) {
    if (const unsigned gap = roundUp(offset, alignment) - offset; gap != 0) {
      layout += fmt::format(".{}", gap);
      offset += gap;
    }
  };
  if (type.isNumber())
    layout += fmt::format("{}{}", rowOf(type.scalar).letter, type.count);
  for (unsigned index = 0; type.element && index < type.count; ++index)
    appendLayout(*type.element, layout);
  unsigned offset = 0;
  for (const Field &field : type.fields) {
    pad(offset, field.type->alignment);
    appendLayout(*field.type, layout);
    offset += field.type->bytes;
  }
  pad(offset, type.alignment);
}

} // namespace

Scalar promoted(Scalar scalar) {
  return scalar == Scalar::Fixed || scalar == Scalar::ShortFixed ? Scalar::Float
                                                                 : std::max(scalar, Scalar::Int);
}

std::string Type::spelling() const {
  std::string extents;
  const Type *base = this;
  for (; base->kind == Kind::Array; base = base->element)
    extents += fmt::format("[{}]", base->count);
  if (!base->isNumber())
    return (base->isVoid() ? "void" : base->name.empty() ? "struct" : base->name) + extents;
  return fmt::format("{}{}{}", rowOf(base->scalar).name,
                     base->count > 1 ? std::to_string(base->count) : "", extents);
}

std::string Type::deviceSpelling() const {
  switch (kind) {
  case Kind::Void:
    return "void";
  case Kind::Number:
    return count == 1 ? std::string(rowOf(scalar).onDevice)
                      : fmt::format("__brook::Vector<{}, {}>", rowOf(scalar).onDevice, count);
  case Kind::Array:
    return fmt::format("__brook::Array<{}, {}>", element->deviceSpelling(), count);
  case Kind::Structure:
    break;
  }
  return fmt::format("__Structure{}", number);
}

Element Type::describe() const {
  Element description{spelling(), "", bytes};
  appendLayout(*this, description.layout);
  return description;
}

const Type *Types::number(Scalar scalar, unsigned width) {
  const unsigned bytes = rowOf(scalar).bytes;
  return &numbers
              .try_emplace({scalar, width}, Type{.kind = Type::Kind::Number,
                                                 .scalar = scalar,
                                                 .count = width,
                                                 .bytes = bytes * width,
                                                 .alignment = bytes})
              .first->second;
}

const Type *Types::array(const Token &at, const Type *element, long long count) {
  if (element->isVoid())
    fail(at, "an array cannot hold void");
  if (count < 1)
    fail(at, fmt::format("an array's size must be positive, and is {}", count));
  requireSmall(at, std::min<std::uint64_t>(count, maxBytes + 1) * element->bytes,
               element->depth + 1);
  const auto size = static_cast<unsigned>(count);
  return &arrays
              .try_emplace({element, size}, Type{.kind = Type::Kind::Array,
                                                 .count = size,
                                                 .element = element,
                                                 .bytes = size * element->bytes,
                                                 .alignment = element->alignment,
                                                 .depth = element->depth + 1})
              .first->second;
}

Type *Types::structure(const Token &at, std::vector<Field> fields) {
  if (fields.empty())
    fail(at, "a structure needs a member");
  Type type{.kind = Type::Kind::Structure, .fields = std::move(fields)};
  std::uint64_t bytes = 0;
  for (const Field &field : type.fields) {
    bytes = roundUp(bytes, field.type->alignment) + field.type->bytes;
    type.alignment = std::max(type.alignment, field.type->alignment);
    type.depth = std::max(type.depth, field.type->depth + 1);
  }
  bytes = roundUp(bytes, type.alignment);
  requireSmall(at, bytes, type.depth);
  type.bytes = bytes;
  type.number = structureTypes.size();
  return &structureTypes.emplace_back(std::move(type));
}

const Type *Types::builtIn(std::string_view name) {
  for (const auto &[synonym, scalar] : synonyms)
    if (name == synonym)
      return number(scalar);
  unsigned width = 1;
  if (name.size() > 1 && name.back() >= '1' && name.back() <= '4') {
    width = name.back() - '0';
    name.remove_suffix(1);
  }
  // Cg's half may be as precise as a float.
  const auto *row = std::ranges::find(scalars, name == "half" ? "float" : name, &ScalarRow::name);
  if (row == scalars.end() || (name == "long" && width != 1))
    return nullptr;
  return number(static_cast<Scalar>(row - scalars.begin()), width);
}

const Type *Types::working(const Type *type) {
  return type->isReal() ? number(promoted(type->scalar), type->count) : type;
}

} // namespace heddle::brook
