// A program as GLSL for a compatibility context. A Cg program may be paired with any other, or with
// the fixed-function pipeline, so its semantics become OpenGL's own variables:
//
//   in vec4 in_TEXCOORD0;             vec4 out_COLOR0;
//   out vec4 out_COLOR0;        =>    ...
//   out_COLOR0 = in_TEXCOORD0;        out_COLOR0 = vec4(gl_MultiTexCoord0);
//                                     gl_FrontColor = out_COLOR0;

#include "api/cg/Objects.h"

#include "frontend/cross/Cross.h"
#include "support/Characters.h"
#include "support/Text.h"

#include <fmt/core.h>

namespace heddle::cg {
namespace {

using hlsl::Stage;
using hlsl::Varying;

constexpr unsigned textureCoordinates = 8;

/// What GLSL 1.20 lacks, and SPIRV-Cross uses all the same.
constexpr const char *newerFunctions = R"(
#define trunc(x) (sign(x) * floor(abs(x)))
#define sinh(x) ((exp(x) - exp(-(x))) * 0.5)
#define cosh(x) ((exp(x) + exp(-(x))) * 0.5)
#define tanh(x) (1.0 - 2.0 / (exp(2.0 * (x)) + 1.0)))";

void replaceWord(std::string &line, const std::string &word, const std::string &with) {
  for (std::size_t at = line.find(word); at != std::string::npos; at = line.find(word, at)) {
    const bool isWhole =
        (at == 0 || !isWordCharacter(line[at - 1])) && !isWordCharacter(line[at + word.size()]);
    if (isWhole)
      line.replace(at, word.size(), with);
    at += isWhole ? with.size() : word.size();
  }
}

/// The variable that a vertex or geometry program writes. Empty if there is none.
std::string outputOf(const Varying &varying) {
  if (varying.semantic == "TEXCOORD" && varying.index < textureCoordinates)
    return fmt::format("gl_TexCoord[{}]", varying.index);
  if ((varying.semantic == "COLOR" || varying.semantic == "BCOL") && varying.index < 2)
    return fmt::format("gl_{}{}Color", varying.semantic == "COLOR" ? "Front" : "Back",
                       varying.index ? "Secondary" : "");
  return varying.semantic == "FOG" ? "gl_FogFragCoord" : "";
}

std::string inputOf(const Varying &varying, Stage stage, unsigned vertex) {
  if (stage == Stage::Vertex && attributeOf(varying))
    return "";
  const std::string output = outputOf(varying);
  std::string value;
  if (stage == Stage::Geometry)
    value = output.empty() ? "" : fmt::format("gl_in[{}].{}", vertex, output);
  else if (varying.semantic == "COLOR" && varying.index < 2)
    value = varying.index ? "gl_SecondaryColor" : "gl_Color";
  else if (stage == Stage::Fragment)
    value = output;
  else if (varying.semantic == "TEXCOORD")
    value = fmt::format("gl_MultiTexCoord{}", varying.index);
  else
    value = varying.semantic == "NORMAL" ? "vec4(gl_Normal, 1.0)"
            : varying.semantic == "FOG"  ? "gl_FogCoord"
                                         : "gl_Vertex";
  if (varying.semantic == "FOG")
    value = fmt::format("vec4({}, 0.0, 0.0, 1.0)", value);
  return value.empty()
             ? value
             : fmt::format("{}.{}", value, std::string_view("xyzw").substr(0, varying.components));
}

/// OpenGL's matrix for a semantic such as state.matrix.modelview[0].invtrans, by rows.
std::string stateMatrixOf(std::string_view semantic) {
  const std::vector<std::string> words = split(lowerCase(semantic), ".[]");
  if (words.size() < 3 || words[0] != "state" || words[1] != "matrix")
    return "";
  const std::map<std::string, std::string_view> matrices{{"mvp", "ModelViewProjection"},
                                                         {"modelview", "ModelView"},
                                                         {"projection", "Projection"},
                                                         {"texture", "Texture"}};
  const std::map<std::string, std::string_view> forms{
      {"inverse", "InverseTranspose"}, {"invtrans", "Inverse"}, {"transpose", ""}};
  if (!matrices.contains(words[2]))
    return "";
  const unsigned index = words.size() > 3 ? parseInteger<unsigned>(words[3]).value_or(0) : 0;
  return fmt::format("gl_{}Matrix{}{}", matrices.at(words[2]),
                     forms.contains(words.back()) ? forms.at(words.back()) : "Transpose",
                     words[2] == "texture" ? fmt::format("[{}]", index) : "");
}

void rewrite(std::string &line, const Varying &varying, Stage stage, bool isOutput) {
  const std::string name =
      fmt::format("{}_{}{}", isOutput ? "out" : "in", varying.semantic, varying.index);
  if (!varying.location || (isOutput && stage == Stage::Fragment) ||
      line.find(name) == std::string::npos)
    return;
  const bool isDeclaration = !line.starts_with(' ') && (line.ends_with(name + ";") ||
                                                        line.find(name + "[") != std::string::npos);
  const std::string own = isOutput ? outputOf(varying) : inputOf(varying, stage, 0);
  if (own.empty()) {
    // These are matched by name, and attributes are bound by it.
    if (isDeclaration && line.starts_with("layout("))
      line.erase(0, line.find(") ") + 2);
    replaceWord(line, name,
                stage == Stage::Vertex && !isOutput
                    ? fmt::format("attribute_{}", *attributeOf(varying))
                    : "varying" + name.substr(name.find('_')));
  } else if (isDeclaration) {
    line = isOutput ? fmt::format("vec4 {};", name) : "";
  } else if (isOutput) {
    if (line.find(name + " = ") != std::string::npos)
      line += fmt::format(" {} = {}{};", own, name, varying.semantic == "FOG" ? ".x" : "");
  } else if (stage == Stage::Geometry) {
    for (unsigned vertex = 0; vertex < 6; ++vertex)
      replaceWord(line, fmt::format("{}[{}]", name, vertex), inputOf(varying, stage, vertex));
  } else {
    replaceWord(line, name, own);
  }
}

} // namespace

std::optional<unsigned> attributeOf(const Varying &input) {
  const std::string &semantic = input.semantic;
  if (((semantic == "POSITION" || semantic == "NORMAL" || semantic == "FOG" ||
        semantic == "ATTR") &&
       input.index == 0) ||
      (semantic == "COLOR" && input.index < 2) ||
      (semantic == "TEXCOORD" && input.index < textureCoordinates))
    return std::nullopt;
  const std::map<std::string_view, unsigned> usual{{"ATTR", 0},     {"BLENDWEIGHT", 1},
                                                   {"PSIZE", 6},    {"BLENDINDICES", 7},
                                                   {"TANGENT", 14}, {"BINORMAL", 15}};
  return usual.contains(semantic) ? usual.at(semantic) + input.index
                                  : input.location.value_or(0) + 1;
}

std::string Program::glsl(unsigned version) const {
  const Stage stage = shader().stage;
  std::string text;
  for (std::string line :
       split(cross::translate(shader().code, {.version = version, .namesBindings = true}), "\n")) {
    if (line.starts_with("#version"))
      line += version >= 150 ? " compatibility" : version < 130 ? newerFunctions : "";
    for (const Varying &input : shader().inputs)
      rewrite(line, input, stage, false);
    for (const Varying &output : shader().outputs)
      rewrite(line, output, stage, true);
    for (const hlsl::Parameter &uniform : effect.parameters)
      if (const std::string matrix =
              uniform.rows > 1 && line.starts_with(' ') ? stateMatrixOf(uniform.semantic) : "";
          !matrix.empty())
        for (unsigned row = 0; row < uniform.rows; ++row)
          replaceWord(line,
                      fmt::format("binding_{}[{}]", effect.buffers[uniform.buffer].binding,
                                  uniform.offset / 16 + row),
                      fmt::format("{}[{}]", matrix, row));
    // The stages of one OpenGL program share their uniforms' names.
    for (std::size_t at = 0; (at = line.find("binding_", at)) != std::string::npos; at += 15)
      line.insert(at, fmt::format("stage{}_", static_cast<int>(stage)));
    text += line + '\n';
  }
  return text;
}

} // namespace heddle::cg
