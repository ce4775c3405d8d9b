// Takes parameters apart into the leaves that semantics name.

#include "frontend/hlsl/Signature.h"

#include "support/Characters.h"
#include "support/Text.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;

struct Alias {
  std::string_view name;
  std::string_view usual;
  unsigned index = 0;
};

constexpr Alias aliases[] = {{"HPOS", "POSITION"},
                             {"COL", "COLOR"},
                             {"DIFFUSE", "COLOR"},
                             {"SPECULAR", "COLOR", 1},
                             {"TEX", "TEXCOORD"},
                             {"FOGC", "FOG"},
                             {"FOGP", "FOG"},
                             {"FOGCOORD", "FOG"},
                             {"PSIZ", "PSIZE"},
                             {"DEPR", "DEPTH"},
                             {"CLP", "SV_CLIPDISTANCE"},
                             {"FACE", "VFACE"},
                             {"VERTEXID", "SV_VERTEXID"},
                             {"INSTANCEID", "SV_INSTANCEID"},
                             {"PRIMITIVEID", "SV_PRIMITIVEID"},
                             {"LAYER", "SV_RENDERTARGETARRAYINDEX"}};

void readSemantic(std::string_view written, Leaf &leaf) {
  std::string text = upperCase(written);
  const std::pair<std::string_view, std::uint32_t> suffixes[] = {
      {"_CENTROID", Qualifiers::Centroid},
      {".CENTROID", Qualifiers::Centroid},
      {".FLAT", Qualifiers::Flat},
      {".NOPERSPECTIVE", Qualifiers::NoPerspective}};
  for (const auto &[suffix, flag] : suffixes)
    if (const std::size_t at = text.find(suffix); at != std::string::npos) {
      text.erase(at, suffix.size());
      leaf.flags |= flag;
    }
  const std::size_t digits = text.find_last_not_of("0123456789") + 1;
  leaf.index = parseInteger<std::uint16_t>(std::string_view(text).substr(digits)).value_or(0);
  leaf.semantic = text.substr(0, digits);
}

/// `leaf` has what the outer levels say. An outer semantic numbers all that it holds.
void list(const Type *type, const Qualifiers &qualifiers, Leaf &outer, bool usesOrder,
          std::vector<Leaf> &leaves) {
  if (type->numbers == 0 || qualifiers.has(Qualifiers::Uniform))
    return;
  Leaf leaf = outer;
  leaf.flags |= qualifiers.flags;
  if (leaf.semantic.empty() && !qualifiers.semantic.empty())
    readSemantic(qualifiers.semantic, leaf);
  const std::string name = leaf.name;
  if (type->is(Kind::Struct)) {
    for (const Field &field : type->fields) {
      leaf.name = fmt::format("{}{}{}", name, name.empty() ? "" : ".", field.name);
      leaf.field = &field;
      leaf.at = field.at;
      list(field.type, field.qualifiers, leaf, usesOrder, leaves);
    }
  } else if (type->is(Kind::Array) || type->is(Kind::Matrix)) {
    const bool isByColumns =
        usesOrder && type->is(Kind::Matrix) && !qualifiers.has(Qualifiers::RowMajor);
    for (unsigned i = 0; i < (isByColumns ? type->columns : type->partCount()); ++i) {
      leaf.name = fmt::format("{}[{}]", name, i);
      list(isByColumns ? vectorType(type->scalar, type->rows) : type->element, {qualifiers.flags},
           leaf, usesOrder, leaves);
    }
  } else {
    leaf.type = type;
    leaves.push_back(leaf);
    ++leaf.index;
  }
  if (!outer.semantic.empty())
    outer.index = leaf.index;
}

} // namespace

void listLeaves(const Type *type, const Qualifiers &qualifiers, const std::string &name,
                Location at, bool usesOrder, std::vector<Leaf> &leaves) {
  Leaf outermost{.name = name, .at = at};
  list(type, qualifiers, outermost, usesOrder, leaves);
}

std::vector<Leaf> outputsOf(const Function &entry) {
  std::vector<Leaf> leaves;
  listLeaves(entry.result, entry.qualifiers, "", entry.at, false, leaves);
  for (const Variable *parameter : entry.parameters)
    if (parameter->isOut())
      listLeaves(parameter->type->is(ObjectKind::Family::Stream) ? parameter->type->element
                                                                 : parameter->type,
                 parameter->qualifiers, std::string(parameter->name), parameter->at, false, leaves);
  return leaves;
}

void Signature::rename(Leaf &leaf, bool isOutput) const {
  if (const auto found = implied[isOutput].find(leaf.name);
      leaf.semantic.empty() && found != implied[isOutput].end()) {
    leaf.semantic = found->second.semantic;
    leaf.index = found->second.index;
  }
  const auto *alias = std::ranges::find(aliases, leaf.semantic, &Alias::name);
  if (alias != std::end(aliases) && context.program.language == Language::Cg) {
    leaf.semantic = alias->usual;
    leaf.index += alias->index;
  }
}

std::optional<Stage> guessStage(const Function &entry, Language language) {
  if (entry.attribute("numthreads"))
    return Stage::Compute;
  if (entry.attribute("maxvertexcount") || entry.qualifiers.primitive)
    return Stage::Geometry;
  const std::vector<Leaf> outputs = outputsOf(entry);
  const auto isOfFragment = [](const Leaf &leaf) {
    return leaf.semantic == "COLOR" || leaf.semantic == "COL" || leaf.semantic == "DEPR" ||
           leaf.semantic == "DEPTH" || leaf.semantic == "SV_TARGET" ||
           leaf.semantic.starts_with("SV_DEPTH") || leaf.semantic == "SV_COVERAGE";
  };
  if (std::ranges::any_of(
          outputs, [&](const Leaf &leaf) { return !leaf.semantic.empty() && !isOfFragment(leaf); }))
    return Stage::Vertex;
  if (std::ranges::any_of(outputs, isOfFragment) ||
      (language == Language::Cg && outputs.size() == 1 &&
       (entry.name == "main" || upperCase(entry.name).find("FRAG") != std::string::npos)))
    return Stage::Fragment;
  return std::nullopt;
}

} // namespace heddle::hlsl
