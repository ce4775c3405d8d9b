// A program of HLSL or Cg.

#include "frontend/hlsl/Compile.h"
#include "render/Program.h"
#include "support/Error.h"
#include "support/File.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::render {
namespace {

using Kind = hlsl::Parameter::Kind;

hlsl::Options optionsOf(const Request &request, bool isCg) {
  hlsl::Options options{.language = isCg ? hlsl::Language::Cg : hlsl::Language::Hlsl,
                        .macros = request.macros,
                        .includeFolders = request.includeFolders,
                        .technique = request.technique};
  for (std::size_t stage = 0; stage < request.entries.size(); ++stage)
    if (!request.entries[stage].empty())
      options.entries.push_back({request.entries[stage], static_cast<hlsl::Stage>(stage)});
  options.settings = request.settings;
  return options;
}

/// Several files are one source, in their order.
hlsl::Effect compileFiles(const std::vector<std::string> &files, hlsl::Options options) {
  if (files.size() == 1)
    return hlsl::compile(files.front(), readFile(files.front()), options);
  std::string text;
  for (const std::string &file : files) {
    if (file.find_first_of("\"\\\r\n") != std::string::npos)
      userError(
          fmt::format("'{}' cannot be one of several files, for the characters in its name", file));
    text += fmt::format("#include \"{}\"\n", file);
  }
  options.joinsFiles = true;
  return hlsl::compile("the files", text, options);
}

/// None unless each stage has at most one function that looks like its entry point.
std::vector<hlsl::Entry> evidentEntriesOf(const hlsl::Effect &effect) {
  std::vector<hlsl::Entry> entries;
  for (const hlsl::Shader &shader : effect.shaders) {
    if (std::ranges::count(effect.shaders, shader.stage, &hlsl::Shader::stage) > 1)
      return {};
    entries.push_back({shader.entry, shader.stage});
  }
  std::ranges::sort(entries, {}, &hlsl::Entry::stage);
  return entries;
}

std::optional<Attribute> attributeOf(const hlsl::Varying &input) {
  static const std::map<std::string, Attribute> bySemantic{
      {"POSITION", Attribute::Position}, {"SV_POSITION", Attribute::Position},
      {"POS", Attribute::Position},      {"NORMAL", Attribute::Normal},
      {"TANGENT", Attribute::Tangent},   {"TEXCOORD", Attribute::TextureCoordinate},
      {"BINORMAL", Attribute::Binormal}, {"TEX", Attribute::TextureCoordinate},
      {"COLOR", Attribute::Color},       {"DIFFUSE", Attribute::Color}};
  // OpenGL's generic attributes stand for the named ones.
  static const std::map<unsigned, Attribute> byNumber{
      {0, Attribute::Position},          {2, Attribute::Normal},   {3, Attribute::Color},
      {8, Attribute::TextureCoordinate}, {14, Attribute::Tangent}, {15, Attribute::Binormal}};
  if (input.semantic == "ATTR" && byNumber.contains(input.index))
    return byNumber.at(input.index);
  if (input.index == 0 && bySemantic.contains(input.semantic))
    return bySemantic.at(input.semantic);
  return std::nullopt;
}

std::map<std::uint32_t, Attribute> attributesOf(const hlsl::Shader &shader) {
  std::map<std::uint32_t, Attribute> attributes;
  for (const hlsl::Varying &input : shader.inputs) {
    const std::optional<Attribute> attribute = attributeOf(input);
    if (input.location && attribute)
      attributes[*input.location] = *attribute;
    else if (input.location)
      warn(fmt::format("the mesh has no {}{} for the input '{}' of '{}', which is (0, 0, 0, 1)",
                       input.semantic, input.index, input.name, shader.entry));
  }
  return attributes;
}

image::Geometry geometryOf(const hlsl::ResourceUse &use) {
  using enum image::Geometry;
  switch (use.dimension) {
  case hlsl::Dimension::D1:
  case hlsl::Dimension::Buffer:
    return use.isLayered ? Lines : Line;
  case hlsl::Dimension::D3:
    return Volume;
  case hlsl::Dimension::Cube:
    return use.isLayered ? Cubes : Cube;
  default:
    return use.isLayered ? Planes : Plane;
  }
}

void addResources(Program &program, Pass &pass, const hlsl::Effect &effect, const hlsl::Pass &given,
                  const hlsl::Shader &shader) {
  for (const hlsl::ResourceUse &use : shader.resources) {
    const hlsl::Parameter &parameter = effect.parameters[use.parameter];
    const bool isOwn = given.samplers.contains(use.parameter);
    // An effect's bindings are all in set 0.
    const std::uint32_t key = isOwn ? pass.ownTextures[parameter.binding] =
                                          bindingOf(1, program.textures.size())
                                    : parameter.binding;
    Texture &texture = program.textures[key] = {
        {}, geometryOf(use), isOwn ? given.samplers.at(use.parameter) : parameter.samplers};
    if (use.kind != Kind::Sampler)
      texture.names.push_back(parameter.name);
    for (const hlsl::SamplerState &sampler : texture.samplers)
      if (use.kind == Kind::CombinedSampler && !sampler.texture.empty())
        texture.names.push_back(sampler.texture);
  }
}

Pass passOf(Program &program, const hlsl::Effect &effect, const hlsl::Pass &given) {
  const auto shaderOf = [&](hlsl::Stage stage) {
    const std::optional<unsigned> index = given.shaders[static_cast<std::size_t>(stage)];
    return index ? &effect.shaders[*index] : nullptr;
  };
  const std::string name = given.name.empty() ? "a pass" : fmt::format("the pass '{}'", given.name);
  const hlsl::Shader *vertex = shaderOf(hlsl::Stage::Vertex);
  const hlsl::Shader *fragment = shaderOf(hlsl::Stage::Fragment);
  if (shaderOf(hlsl::Stage::Compute) != nullptr)
    unsupported(fmt::format("drawing with {}, which has a compute shader", name),
                "choose another with --technique");
  if (fragment == nullptr && (vertex == nullptr || given.api != hlsl::Api::Direct3D10))
    unsupported(fmt::format("the fixed-function pipeline, which {} needs", name),
                "give it a fragment shader");
  if (!given.otherStates.empty())
    warn(fmt::format("these states of {} have no effect: {}", name,
                     sortedListOf(given.otherStates)));

  Pass pass{.shaders = {}, .state = given.state};
  for (std::size_t stage = 0; stage < pass.shaders.size(); ++stage) {
    const hlsl::Shader *shader = shaderOf(static_cast<hlsl::Stage>(stage));
    if (shader == nullptr)
      continue;
    pass.shaders[stage] = {
        .stage = static_cast<shader::Stage>(stage),
        .spirV = {reinterpret_cast<const char *>(shader->code.data()), shader->code.size() * 4},
        .entry = shader->entry};
    addResources(program, pass, effect, given, *shader);
  }
  if (vertex != nullptr)
    pass.attributes = attributesOf(*vertex);
  else
    addPlainVertexShader(pass, attributesOf(*fragment));
  program.hasOwnVertexShader |= vertex != nullptr;
  return pass;
}

/// Effects often name pictures that were never beside them, or in a format that is not read.
void addNamedFile(Program &program, const hlsl::Parameter &texture,
                  const std::filesystem::path &effect) {
  for (const hlsl::Annotation &annotation : texture.annotations) {
    const std::filesystem::path path = effect.parent_path() / annotation.text;
    if (std::error_code unknown; (annotation.name == "ResourceName" || annotation.name == "name") &&
                                 path.extension() != ".dds" && is_regular_file(path, unknown))
      program.namedFiles.push_back({texture.name, {path}});
  }
}

void addParameters(Program &program, const hlsl::Effect &effect) {
  for (unsigned index = 0; index < effect.buffers.size(); ++index) {
    const std::vector<std::uint32_t> words = effect.contentsOf(index);
    program.buffers[effect.buffers[index].binding].assign(
        reinterpret_cast<const char *>(words.data()), words.size() * 4);
  }
  for (const hlsl::Parameter &parameter : effect.parameters)
    if (parameter.kind == Kind::Numbers)
      program.uniforms.push_back({.name = parameter.name,
                                  .semantic = parameter.semantic,
                                  .scalar = parameter.scalar,
                                  .rows = parameter.rows,
                                  .columns = parameter.columns,
                                  .elements = std::max(parameter.elements, 1U),
                                  .binding = effect.buffers[parameter.buffer].binding,
                                  .offset = parameter.offset,
                                  .rowStride = parameter.rowStride,
                                  .columnStride = parameter.columnStride,
                                  .elementStride = parameter.elementStride,
                                  .hasValue = parameter.isInitialized});
    else if (parameter.kind == Kind::Texture || parameter.kind == Kind::CombinedSampler)
      program.unusedTextures.push_back(parameter.name);
}

} // namespace

Program compileEffect(const Request &request, bool isCg) {
  hlsl::Options options = optionsOf(request, isCg);
  hlsl::Effect effect = compileFiles(request.files, options);
  if (effect.techniques.empty()) {
    options.entries = evidentEntriesOf(effect);
    if (options.entries.size() > 1)
      effect = compileFiles(request.files, options);
  }
  if (options.entries.size() == 1) {
    hlsl::Pass &pass = effect.techniques.emplace_back().passes.emplace_back();
    pass.name = options.entries.front().name;
    pass.api = isCg ? hlsl::Api::OpenGl : hlsl::Api::Direct3D10;
    pass.shaders.at(static_cast<std::size_t>(effect.shaders.front().stage)) = 0;
  }
  fmt::print(stderr, "{}", effect.warnings);
  if (effect.techniques.empty() || effect.techniques.front().passes.empty())
    userError(fmt::format("'{}' has no {}; name entry points with --vertex and --fragment",
                          request.files.front(), effect.techniques.empty() ? "technique" : "pass"));
  const std::vector<hlsl::Pass> &passes = effect.techniques.front().passes;

  Program program;
  program.hasOpenGlWindow = passes.front().api == hlsl::Api::OpenGl;
  program.convention = program.hasOpenGlWindow ? Convention::OpenGl : Convention::Direct3D;
  program.hasOwnVertexShader = false;
  addParameters(program, effect);
  for (const hlsl::Parameter &parameter : effect.parameters)
    if (parameter.kind == Kind::Texture || parameter.kind == Kind::CombinedSampler)
      addNamedFile(program, parameter, request.files.front());
  for (const hlsl::Pass &pass : passes)
    program.passes.push_back(passOf(program, effect, pass));
  if (!options.entries.empty() && program.hasOpenGlWindow)
    program.passes.front().state = stateOfPlainOpenGl();
  return program;
}

} // namespace heddle::render
