// A program of GLSL.

#include "frontend/glsl/Glsl.h"
#include "render/Program.h"
#include "support/Error.h"
#include "support/File.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::render {
namespace {

glsl::Options optionsOf(const Request &request) {
  glsl::Options options{.includeFolders = request.includeFolders, .withLines = true};
  for (const std::string &macro : request.macros)
    options.macros.push_back(glsl::definitionOf(macro));
  return options;
}

Uniform uniformOf(const glsl::Uniform &given, std::uint32_t binding, const std::string &buffer) {
  using enum hlsl::Scalar;
  const hlsl::Scalar scalar =
      std::array{Float, Double, Int, Uint, Bool}.at(static_cast<std::size_t>(given.scalar));
  const std::uint32_t bytes = scalar == Double ? 8 : 4;
  return {.name = given.name,
          .semantic = {},
          .scalar = scalar,
          .rows = given.rows,
          .columns = given.columns,
          .elements = given.elements,
          .binding = binding,
          .offset = given.offset,
          .rowStride = given.rowStride,
          .columnStride = given.columnStride,
          .elementStride = given.elementStride,
          .hasValue =
              buffer.find_first_not_of('\0', given.offset) <
              given.offset + std::max(given.rows * bytes, given.columns * given.columnStride)};
}

void applySetting(Program &program, const hlsl::Setting &setting) {
  bool isKnown = false;
  std::vector<std::string> names;
  for (Uniform &uniform : program.uniforms) {
    names.push_back(uniform.name);
    std::vector<double> values = program.read(uniform);
    if (!setting.applyTo(uniform.name, uniform.elements, values))
      continue;
    program.write(uniform, values);
    isKnown = uniform.hasValue = true;
  }
  if (!isKnown)
    userError(
        fmt::format("there is no uniform '{}'; there are {}", setting.name, sortedListOf(names)));
}

void addResources(Program &program, const shader::Interface &interface) {
  constexpr hlsl::SamplerState::Filter linear = hlsl::SamplerState::Filter::Linear;
  for (const shader::Resource &resource : interface.resources) {
    const std::uint32_t binding = bindingOf(resource.set, resource.binding);
    if (resource.kind != shader::Resource::Kind::UniformBuffer)
      program.textures[binding] = {
          .names = resource.kind == shader::Resource::Kind::Sampler ? std::vector<std::string>()
                                                                    : std::vector{resource.name},
          .samplers = {{.minify = linear, .magnify = linear, .levels = linear}}};
  }
}

} // namespace

Program compileGlsl(const Request &request) {
  std::vector<glsl::Source> sources;
  sources.reserve(request.files.size());
  for (const std::string &path : request.files)
    sources.push_back({*glsl::stageOfFile(path), path, readFile(path)});
  const glsl::Program compiled = glsl::compile(sources, optionsOf(request));
  fmt::print(stderr, "{}", compiled.warnings);

  Program program;
  program.hasOpenGlWindow = compiled.isForOpenGl;
  Pass &pass = program.passes.emplace_back();
  pass.state = stateOfPlainOpenGl();
  pass.attributes = {
      {0, Attribute::Position}, {1, Attribute::Normal}, {2, Attribute::TextureCoordinate}};
  shader::Interface last;
  for (const shader::Source &source : compiled.stages) {
    if (source.stage == shader::Stage::Compute)
      unsupported("drawing with a compute shader", "name a .vert and a .frag file");
    pass.shaders.at(static_cast<std::size_t>(source.stage)) = source;
    addResources(program, last = shader::describe(source));
  }
  if (!pass.shaders.back())
    userError("there is no fragment shader; name a .frag file too");
  if (!pass.shaders.front()) {
    std::map<std::uint32_t, Attribute> inputs;
    for (std::uint32_t word = 0; word < shader::word::Position; ++word)
      if (last.inputs[word])
        inputs[word / 4] = Attribute::TextureCoordinate;
    addPlainVertexShader(pass, inputs);
    program.hasOwnVertexShader = false;
  }

  for (const auto [set, binding, geometry] : compiled.textures)
    program.textures[bindingOf(set, binding)].geometry = geometry;
  for (const glsl::Block &block : compiled.blocks) {
    const std::uint32_t binding =
        block.isPushConstant ? pushConstants : bindingOf(block.set, block.binding);
    program.buffers[binding] = block.initialBytes;
    for (const glsl::Uniform &uniform : block.uniforms)
      program.uniforms.push_back(uniformOf(uniform, binding, block.initialBytes));
  }
  for (const hlsl::Setting &setting : request.settings)
    applySetting(program, setting);
  return program;
}

} // namespace heddle::render
