// Vulkan's GLSL begins at the versions 140 and 310 es, has keywords that OpenGL's leaves to
// programs, and lacks the old names that OpenGL's drivers still take in any version.

#include "frontend/glsl/Dialect.h"

#include "support/Characters.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <set>
#include <utility>

namespace heddle::glsl {
namespace {

constexpr std::string_view renamed = "heddle_name_";

struct Version {
  unsigned number = 110;
  bool isEs = false;
  std::size_t begin = 0; ///< Of the directive, if there is one.
  std::size_t end = 0;
};

/// Only comments and spaces may come before the directive.
Version versionOf(std::string_view text) {
  std::size_t next = 0;
  const auto skip = [&](std::string_view characters) {
    next = std::min(text.find_first_not_of(characters, next), text.size());
  };
  const auto take = [&](std::string_view word) {
    const bool isNext = text.substr(next).starts_with(word);
    next += isNext ? word.size() : 0;
    return isNext;
  };
  const auto pass = [&](std::string_view end) {
    next = std::min(text.find(end, next), text.size());
    take(end);
  };
  for (skip(" \t\r\n");; skip(" \t\r\n")) {
    if (take("//"))
      pass("\n");
    else if (take("/*"))
      pass("*/");
    else
      break;
  }
  Version version{.begin = next};
  if (!take("#") || (skip(" \t"), !take("version")))
    return {};
  skip(" \t");
  next = std::from_chars(text.data() + next, text.data() + text.size(), version.number).ptr -
         text.data();
  skip(" \t");
  version.isEs = take("es") || version.number == 100;
  if (!take("core"))
    take("compatibility");
  version.end = next;
  return version;
}

std::string rename(std::string_view name) {
  return fmt::format("#define {0} {1}{0}\n", name, renamed);
}

using Names = std::set<std::string, std::less<>>;

Names namesIn(std::string_view code) {
  Names names;
  std::string name;
  for (const char each : code)
    if (isWordCharacter(each))
      name += each;
    else if (!name.empty())
      names.insert(std::exchange(name, {}));
  names.insert(name);
  return names;
}

/// Those of `texture2D`'s family that the source names. Each has a plain form, and one with a
/// level; in a fragment shader the plain one may have a bias.
std::string oldSamplingFunctions(const Names &names, bool isFragment) {
  struct Form {
    std::string_view name, sampler, place;
  };
  constexpr Form forms[] = {
      {"texture1D", "1D", "float"},         {"texture1DProj", "1D", "vec2"},
      {"texture1DProj", "1D", "vec4"},      {"texture2D", "2D", "vec2"},
      {"texture2DProj", "2D", "vec3"},      {"texture2DProj", "2D", "vec4"},
      {"texture3D", "3D", "vec3"},          {"texture3DProj", "3D", "vec4"},
      {"textureCube", "Cube", "vec3"},      {"shadow1D", "1DShadow", "vec3"},
      {"shadow1DProj", "1DShadow", "vec4"}, {"shadow2D", "2DShadow", "vec3"},
      {"shadow2DProj", "2DShadow", "vec4"},
  };
  std::string text;
  for (const Form &form : forms) {
    const auto define = [&](std::string_view ending, bool hasNumber) {
      const std::string name = fmt::format("{}{}", form.name, ending);
      if (!names.contains(name))
        return;
      const std::string call =
          fmt::format("texture{}{}(s, p{})", form.name.ends_with("Proj") ? "Proj" : "", ending,
                      hasNumber ? ", n" : "");
      text += fmt::format("{}vec4 {}(sampler{} s, {} p{}) {{ return {}; }}\n", rename(name), name,
                          form.sampler, form.place, hasNumber ? ", float n" : "",
                          name.starts_with("shadow") ? "vec4(vec3(" + call + "), 1)" : call);
    };
    define("", false);
    define("Lod", true);
    if (isFragment)
      define("", true);
  }
  return text;
}

/// A source may declare it again to give it a size. Here it always has its greatest.
void dropTexCoordDeclarations(std::string &text) {
  static const std::regex declaration(
      R"((^|\n)[ \t]{0,80}(varying|in|out)[ \t]{1,80}vec4[ \t]{1,80})"
      R"(gl_TexCoord[ \t]{0,80}\[[^\]\r\n]{0,80}\][ \t]{0,80};)");
  text = std::regex_replace(text, declaration, "$1");
}

/// The compatibility profile's variables become inputs, outputs and uniforms of those names.
class FixedFunction {
public:
  FixedFunction(Names used, shader::Stage stage) : names(std::move(used)) {
    const bool transforms = stage == shader::Stage::Vertex && names.contains("ftransform");
    if (transforms)
      names.insert({"gl_ModelViewProjectionMatrix", "gl_Vertex"});
    declareUniforms();
    if (stage == shader::Stage::Vertex)
      declareForVertices();
    else if (stage == shader::Stage::Fragment)
      declareForFragments();
    if (transforms)
      text += rename("ftransform") +
              "vec4 ftransform() { return gl_ModelViewProjectionMatrix * gl_Vertex; }\n";
  }

  std::string text;

private:
  void declare(std::string_view type, std::string_view name, std::string_view rest = "") {
    if (names.contains(name))
      text += fmt::format("{}{} {}{};\n", rename(name), type, name, rest);
  }

  void declareStructure(std::string_view type, std::string_view members,
                        std::initializer_list<std::string_view> variables,
                        std::string_view rest = "") {
    if (!names.contains(type) &&
        std::ranges::none_of(variables, [&](auto name) { return names.contains(name); }))
      return;
    text += fmt::format("{}struct {} {{ {} }};\n", rename(type), type, members);
    for (const std::string_view name : variables)
      declare(fmt::format("uniform {}", type), name, rest);
  }

  void declareUniforms() {
    for (const char *form : {"", "Inverse", "Transpose", "InverseTranspose"}) {
      for (const char *matrix : {"ModelView", "Projection", "ModelViewProjection"})
        declare("uniform mat4", fmt::format("gl_{}Matrix{}", matrix, form));
      declare("uniform mat4", fmt::format("gl_TextureMatrix{}", form), "[8]");
    }
    declare("uniform mat3", "gl_NormalMatrix");
    declare("uniform float", "gl_NormalScale");
    for (const char *name : {"gl_ClipPlane", "gl_TextureEnvColor"})
      declare("uniform vec4", name, "[8]");
    for (const char *plane : {"Eye", "Object"})
      for (const char axis : {'S', 'T', 'R', 'Q'})
        declare("uniform vec4", fmt::format("gl_{}Plane{}", plane, axis), "[8]");

    declareStructure("gl_DepthRangeParameters", "float near, far, diff;", {"gl_DepthRange"},
                     " = gl_DepthRangeParameters(0.0, 1.0, 1.0)");
    declareStructure("gl_FogParameters", "vec4 color; float density, start, end, scale;",
                     {"gl_Fog"});
    declareStructure(
        "gl_PointParameters",
        "float size, sizeMin, sizeMax, fadeThresholdSize, distanceConstantAttenuation, "
        "distanceLinearAttenuation, distanceQuadraticAttenuation;",
        {"gl_Point"});
    declareStructure("gl_MaterialParameters",
                     "vec4 emission, ambient, diffuse, specular; float shininess;",
                     {"gl_FrontMaterial", "gl_BackMaterial"});
    declareStructure("gl_LightSourceParameters",
                     "vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection; "
                     "float spotExponent, spotCutoff, spotCosCutoff, constantAttenuation, "
                     "linearAttenuation, quadraticAttenuation;",
                     {"gl_LightSource"}, "[8]");
    declareStructure("gl_LightModelParameters", "vec4 ambient;", {"gl_LightModel"});
    declareStructure("gl_LightModelProducts", "vec4 sceneColor;",
                     {"gl_FrontLightModelProduct", "gl_BackLightModelProduct"});
    declareStructure("gl_LightProducts", "vec4 ambient, diffuse, specular;",
                     {"gl_FrontLightProduct", "gl_BackLightProduct"}, "[8]");
  }

  void declareForVertices() {
    declare("layout(location = 0) in vec4", "gl_Vertex");
    declare("layout(location = 1) in vec3", "gl_Normal");
    declare("layout(location = 2) in vec4", "gl_MultiTexCoord0");
    for (unsigned unit = 1; unit < 8; ++unit)
      declare("in vec4", fmt::format("gl_MultiTexCoord{}", unit));
    declare("in vec4", "gl_Color");
    declare("in vec4", "gl_SecondaryColor");
    declare("in float", "gl_FogCoord");

    declare("out vec4", "gl_FrontColor");
    declare("out vec4", "gl_FrontSecondaryColor");
    declare("out vec4", "gl_TexCoord", "[8]");
    declare("out float", "gl_FogFragCoord");
    // Only states that are off by default would read these.
    for (const char *name : {"gl_BackColor", "gl_BackSecondaryColor", "gl_ClipVertex"})
      declare("vec4", name);
  }

  void declareForFragments() {
    for (const char *colour : {"Color", "SecondaryColor"})
      if (names.contains(fmt::format("gl_{}", colour)))
        text += fmt::format("#define gl_{0} {1}gl_Front{0}\nin vec4 gl_{0};\n", colour, renamed);
    declare("in vec4", "gl_TexCoord", "[8]");
    declare("in float", "gl_FogFragCoord");
    if (names.contains("gl_FragData"))
      declare("layout(location = 0) out vec4", "gl_FragData", "[8]");
    else
      declare("layout(location = 0) out vec4", "gl_FragColor");
  }

  Names names;
};

} // namespace

Adapted adaptFromOpenGl(const Source &source, unsigned leastVersion,
                        const std::function<std::string(const Adapted &)> &preprocess) {
  const Version version = versionOf(source.text);
  const bool isFragment = source.stage == shader::Stage::Fragment;
  // The desktop's language takes OpenGL ES's qualifiers of precision too.
  const bool staysEs = version.isEs && version.number >= 310;
  Adapted adapted{.preamble = "", .text = source.text};
  if (!staysEs)
    adapted.text.replace(version.begin, version.end - version.begin,
                         fmt::format("#version {}{}", std::max(version.number, leastVersion),
                                     version.end == 0 ? "\n#line 1\n" : ""));
  const Names names = staysEs ? Names() : namesIn(preprocess(adapted));
  std::string &preamble = adapted.preamble;
  for (const char *keyword : {"sampler", "samplerShadow", "texture1D", "texture2D", "texture3D",
                              "textureCube", "texture2DArray", "textureBuffer"})
    preamble += rename(keyword);
  if (staysEs)
    return adapted;

  preamble += fmt::format("#define attribute in\n#define varying {}\n", isFragment ? "in" : "out");
  preamble += oldSamplingFunctions(names, isFragment);
  if (source.stage != shader::Stage::Geometry && names.contains("gl_TexCoord"))
    dropTexCoordDeclarations(adapted.text);
  preamble += FixedFunction(names, source.stage).text;
  if (version.number < 130)
    for (const char *later : {"texture", "flat", "smooth", "noperspective", "sample"})
      preamble += rename(later);
  return adapted;
}

std::string withSourceNames(std::string_view changed) {
  std::string text(changed);
  for (std::size_t place = 0; (place = text.find(renamed, place)) != std::string::npos;)
    text.erase(place, renamed.size());
  return text;
}

} // namespace heddle::glsl
