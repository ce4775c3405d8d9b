#include "frontend/hlsl/Techniques.h"

#include "frontend/hlsl/Signature.h"
#include "frontend/hlsl/Unwritten.h"
#include "support/Characters.h"
#include "support/Text.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Expr::Kind;

constexpr std::size_t maxShaders = 4096;
constexpr unsigned samplerStages = 16;

/// The stage that a state such as SetPixelShader or FragmentProgram sets, or past them all for
/// tessellation's.
std::optional<unsigned> slotOf(std::string name) {
  if (name.starts_with("SET"))
    name.erase(0, 3);
  constexpr std::pair<std::string_view, unsigned> stems[] = {{"VERTEX", 0},
                                                             {"GEOMETRY", 1},
                                                             {"PIXEL", 2},
                                                             {"FRAGMENT", 2},
                                                             {"COMPUTE", 3},
                                                             {"HULL", 4},
                                                             {"DOMAIN", 4},
                                                             {"TESSELLATIONCONTROL", 4},
                                                             {"TESSELLATIONEVALUATION", 4}};
  for (const auto &[stem, slot] : stems)
    if (name.starts_with(stem) &&
        (name.substr(stem.size()) == "SHADER" || name.substr(stem.size()) == "PROGRAM"))
      return slot;
  return std::nullopt;
}

bool isNull(const Expr &value) {
  return (value.kind == Kind::Word && !value.variable && equalsIgnoringCase(value.text, "NULL")) ||
         (value.kind == Kind::Number && value.number == 0);
}

std::string_view nameOf(Stage stage) { return stageNames[static_cast<int>(stage)]; }

bool usesSecondColor(const graphics::Blend &blend) {
  return std::max({blend.color.source, blend.color.target, blend.alpha.source,
                   blend.alpha.target}) >= graphics::BlendFactor::SecondColor;
}

bool writesPosition(const Shader &shader) {
  return std::ranges::any_of(shader.outputs, [](const Varying &output) {
    return !output.location && output.semantic.ends_with("POSITION");
  });
}

void listAsOther(const StateAssignment &assignment, Pass &pass) {
  if (std::ranges::count(pass.otherStates, assignment.name) == 0)
    pass.otherStates.emplace_back(assignment.name);
}

bool isStageState(const StateAssignment &assignment, Api api) {
  return api == Api::Direct3D9 && assignment.index.value_or(0) < samplerStages &&
         isSamplerState(assignment.name);
}

/// The first stage of each sampler that a shader uses, by parameter: that of its register, or else
/// the first that is free, in the order of the declarations.
std::map<unsigned, unsigned> stagesOf(const Shader &shader, const Effect &effect) {
  std::map<unsigned, unsigned> stages;
  std::set<unsigned> unplaced;
  std::set<unsigned> taken;
  const auto place = [&](unsigned parameter, unsigned first) {
    stages[parameter] = first;
    for (unsigned i = 0; i < effect.parameters[parameter].samplers.size(); ++i)
      taken.insert(first + i);
  };
  for (const ResourceUse &use : shader.resources) {
    if (use.kind != Parameter::Kind::CombinedSampler)
      continue;
    const std::string_view name = effect.parameters[use.parameter].registerName;
    if (const auto stage = name.empty() ? std::nullopt : parseInteger<unsigned>(name.substr(1)))
      place(use.parameter, *stage);
    else
      unplaced.insert(use.parameter);
  }
  for (unsigned next = 0; const unsigned parameter : unplaced) {
    while (taken.contains(next))
      ++next;
    place(parameter, next);
  }
  return stages;
}

} // namespace

unsigned Techniques::compileShader(const ShaderRequest &request) {
  const auto keyOf = [](const ShaderRequest &each) {
    return std::tie(each.function, each.stage, each.profile, each.arguments, each.previous,
                    each.alphaTest, each.alphaReference, each.blendsSecondColor);
  };
  for (unsigned i = 0; i < compiled.size(); ++i)
    if (keyOf(compiled[i]) == keyOf(request))
      return i;
  if (compiled.size() == maxShaders)
    diagnostics.stop(request.at, fmt::format("the effect has over {} shaders", maxShaders));
  if (!request.function->body)
    diagnostics.fail(request.at, "'{}' is declared and never defined", request.function->name);
  Shader shader{request.stage, std::string(request.function->name), request.profile};
  if (context.options.makesOneModule) {
    // Entry points of one module need names of their own.
    for (unsigned copy = 2; std::ranges::count(effect.shaders, shader.entry, &Shader::entry) > 0;
         ++copy)
      shader.entry = fmt::format("{}_{}", request.function->name, copy);
    Emitter(context, shared, &shader).emitShader(request);
  } else {
    Values values(diagnostics);
    values.leavesNanOpen = context.options.isForOpenGl;
    Emitter(context, values, &shader).emitShader(request);
    shader.code = values.module.finish();
  }
  warnOfUnwrittenOutputs(context.program, *request.function, diagnostics);
  compiled.push_back(request);
  effect.shaders.push_back(std::move(shader));
  return effect.shaders.size() - 1;
}

void Techniques::link(Requests requests, Pass &pass) {
  std::optional<unsigned> previous;
  for (std::optional<ShaderRequest> &request : requests) {
    if (!request || (context.options.stage && request->stage != context.options.stage))
      continue;
    request->isInPass = requests[0].has_value() && !context.options.stage;
    if (request->stage != Stage::Compute)
      request->previous = previous;
    if (request->stage == Stage::Fragment) {
      request->alphaTest = pass.state.alphaTest;
      request->alphaReference = pass.state.alphaReference;
      request->blendsSecondColor = usesSecondColor(pass.state.blends[0]);
      if (previous && !writesPosition(effect.shaders[*previous]))
        diagnostics.warn(compiled[*previous].at, "'{}' gives no position, so nothing is drawn",
                         effect.shaders[*previous].entry);
    }
    pass.shaders[static_cast<int>(request->stage)] = previous = compileShader(*request);
  }
}

void Techniques::applyStageStates(const DeviceState &device, Pass &pass) {
  const std::optional<unsigned> shader = pass.shaders[static_cast<int>(Stage::Fragment)];
  if (!shader || device.stageStates.empty())
    return;
  for (const auto &[parameter, first] : stagesOf(effect.shaders[*shader], effect)) {
    const std::vector<SamplerState> &own = effect.parameters[parameter].samplers;
    for (unsigned element = 0; element < own.size() && first + element < samplerStages; ++element) {
      StateBlock block;
      std::ptrdiff_t before = 0;
      for (std::size_t i = 0; i < device.stageStates.size(); ++i)
        if (device.stageStates[i].index.value_or(0) == first + element) {
          block.push_back(device.stageStates[i]);
          before += i < device.statesBeforeShader ? 1 : 0;
        }
      if (block.empty())
        continue;
      const StateBlock declared = context.uniforms->statesOf(parameter, element);
      block.insert(block.begin() + before, declared.begin(), declared.end());
      pass.samplers.try_emplace(parameter, own).first->second[element] =
          resolveSampler(block, device.api, evaluator, diagnostics);
    }
  }
}

std::pair<const Variable *, unsigned> Techniques::findObject(const Expr &value) {
  if (value.kind == Kind::Index && value.operands[0]->type->is(Type::Kind::Array)) {
    const auto [variable, first] = findObject(*value.operands[0]);
    const double index = evaluator.require(*value.operands[1], "this index").at(0);
    if (index < 0 || index >= value.operands[0]->type->length)
      diagnostics.fail(value.at, "the index {} is outside '{}'", index, variable->name);
    return {variable, first + index * value.type->objects};
  }
  if (!value.variable && value.kind == Kind::Word)
    diagnostics.fail(value.at, "'{}' is not declared", value.text);
  if (!value.variable)
    diagnostics.fail(value.at, "expected a shader or a block of states");
  return {value.variable, 0};
}

const Expr *Techniques::findShader(const Expr *value, Pass &pass, unsigned depth) {
  const Nesting nesting(depth, 200, diagnostics, value->at);
  if (isNull(*value))
    return nullptr;
  if (value->kind == Kind::Compile)
    return value;
  if (value->kind == Kind::Conditional)
    return findShader(
        value
            ->operands[evaluator.require(*value->operands[0], "this condition").at(0) != 0 ? 1 : 2],
        pass, depth);
  if (value->kind == Kind::Convert) {
    // It may name a vertex shader, whose outputs are then what is captured.
    const Expr *shader = findShader(value->operands[0], pass, depth);
    if (value->text.empty())
      return shader;
    pass.otherStates.emplace_back(value->text);
    return shader && stageOfProfile(shader->text) == Stage::Vertex ? nullptr : shader;
  }
  const auto [variable, element] = findObject(*value);
  if (!variable->type->innermost()->is(ObjectKind::Family::Shader))
    diagnostics.fail(value->at, "'{}' is no shader", variable->name);
  const Expr *list = variable->initializer;
  return list && element < list->operands.size() ? findShader(list->operands[element], pass, depth)
                                                 : nullptr;
}

void Techniques::assignObject(const StateAssignment &assignment, std::string_view kind,
                              DeviceState &device) {
  resetStates(kind, device);
  if (!isNull(*assignment.values[0])) {
    const auto [variable, element] = findObject(*assignment.values[0]);
    if (variable->type->innermost()->text() != kind)
      diagnostics.fail(assignment.at, "'{}' is no {}", variable->name, kind);
    for (const StateAssignment &state :
         element < variable->states.size() ? variable->states[element] : StateBlock())
      if (!applyState({state, evaluator, diagnostics}, device) && !isOtherState(state.name))
        diagnostics.error(state.at, "a {} has no state '{}'", kind, state.name);
  }
  // The other arguments are states of their own.
  const std::vector<std::string_view> names =
      kind == "BlendState" ? std::vector<std::string_view>{"BlendFactor", "MultisampleMask"}
                           : std::vector<std::string_view>{"StencilRef"};
  for (std::size_t i = 1; i < assignment.values.size() && i <= names.size(); ++i) {
    const StateAssignment state{names[i - 1], assignment.at, {}, {assignment.values[i]}};
    applyState({state, evaluator, diagnostics}, device);
  }
}

void Techniques::assign(const StateAssignment &assignment, Requests &requests, DeviceState &device,
                        Pass &pass) {
  const std::string name = upperCase(assignment.name);
  if (assignment.values.empty())
    diagnostics.fail(assignment.at, "'{}' needs a value", assignment.name);
  if (const std::optional<unsigned> slot = slotOf(name)) {
    const Expr *shader = findShader(assignment.values[0], pass);
    if (*slot == requests.size() && shader)
      diagnostics.unsupported(assignment.at, "tessellation", "use a technique without it");
    if (*slot < requests.size())
      requests[*slot].reset();
    if (!shader)
      return;
    const auto stage = static_cast<Stage>(*slot);
    if (stageOfProfile(shader->text) != stage && shader->text != "latest")
      diagnostics.fail(shader->at, "'{}' is no profile for a {} shader", shader->text,
                       nameOf(stage));
    if (stage == Stage::Fragment)
      device.statesBeforeShader = device.stageStates.size();
    requests[*slot] = {shader->function, stage, std::string(shader->text), shader->at,
                       shader->operands};
    return;
  }
  for (const std::string_view kind : {"BlendState", "DepthStencilState", "RasterizerState"})
    if (name == upperCase(kind) || name == "SET" + upperCase(kind))
      return assignObject(assignment, kind, device);
  if (applyState({assignment, evaluator, diagnostics}, device))
    return;
  if (isStageState(assignment, device.api))
    return device.stageStates.push_back(assignment);
  // A program that uses CgFX may register states of its own.
  if (!isOtherState(name) && device.api != Api::OpenGl)
    diagnostics.error(assignment.at, "a pass has no state '{}'", assignment.name);
  else if (!isOtherState(name))
    diagnostics.warn(assignment.at, "the state '{}' is unknown", assignment.name);
  listAsOther(assignment, pass);
}

void Techniques::buildTechnique(const TechniqueDeclaration &declaration) {
  Technique technique{std::string(declaration.name),
                      context.uniforms->annotationsOf(declaration.annotations)};
  DeviceState device(declaration.api);
  Requests requests;
  for (const PassDeclaration &each : declaration.passes) {
    // CgFX resets a pass's states after it.
    if (declaration.api == Api::OpenGl) {
      device = DeviceState(declaration.api);
      requests = {};
    }
    Pass &pass = technique.passes.emplace_back(
        std::string(each.name), context.uniforms->annotationsOf(each.annotations), declaration.api);
    for (const StateAssignment &assignment : each.states)
      assign(assignment, requests, device, pass);
    pass.state = device.resolve();
    link(requests, pass);
    applyStageStates(device, pass);
    // With no pixel shader, the stages are the fixed-function pipeline's.
    for (const StateAssignment &assignment : each.states)
      if (!requests[static_cast<int>(Stage::Fragment)] && isStageState(assignment, device.api))
        listAsOther(assignment, pass);
  }
  effect.techniques.push_back(std::move(technique));
}

std::vector<const Function *> Techniques::likelyEntries() const {
  std::vector<const Function *> entries;
  for (const Function &function : context.program.functions)
    if (function.body && !function.owner && !function.isCalled &&
        (guessStage(function, context.program.language) || function.attribute("domain")))
      entries.push_back(&function);
  return entries;
}

ShaderRequest Techniques::requestFor(const Entry &entry) {
  ShaderRequest request{.profile = entry.profile};
  for (const Function &function : context.program.functions)
    if (function.name == entry.name && function.body && !function.owner)
      request.function = &function;
  if (!request.function) {
    std::vector<std::string> names;
    for (const Function *function : likelyEntries())
      names.emplace_back(function->name);
    if (names.empty())
      for (const Function &function : context.program.functions)
        if (function.body && !function.owner)
          names.emplace_back(function.name);
    diagnostics.fail({}, "there is no entry point '{}'; there are {}", entry.name,
                     quotedList(names));
  }
  request.at = request.function->at;
  // In an effect it gets the profile and the arguments that it is first compiled with.
  for (const Expr &node : context.program.expressions)
    if (node.kind == Kind::Compile && node.function == request.function &&
        request.profile.empty() && (!entry.stage || stageOfProfile(node.text) == entry.stage)) {
      request.profile = node.text;
      request.arguments = node.operands;
    }
  std::optional<Stage> stage = entry.stage ? entry.stage : stageOfProfile(request.profile);
  if (request.function->attribute("domain") || request.function->attribute("patchconstantfunc"))
    diagnostics.unsupported(request.at, "tessellation", "tessellate the mesh beforehand");
  if (!stage)
    stage = guessStage(*request.function, context.program.language);
  if (!stage)
    diagnostics.fail(request.at, "the signature of '{}' does not tell its stage; name one",
                     entry.name);
  request.stage = *stage;
  return request;
}

void Techniques::buildEntries() {
  Pass pass{.api = context.program.language == Language::Cg ? Api::OpenGl : Api::Direct3D10};
  pass.state = DeviceState(pass.api).resolve();
  Requests requests;
  for (const Entry &entry : context.options.entries) {
    ShaderRequest request = requestFor(entry);
    if (context.options.entries.size() == 1) {
      compileShader(request);
      return;
    }
    if (std::exchange(requests[static_cast<int>(request.stage)], request))
      diagnostics.fail(request.at, "there are two {} shaders", nameOf(request.stage));
  }
  link(requests, pass);
  effect.techniques.push_back({.passes = {pass}});
}

void Techniques::buildLoneShaders() {
  const std::optional<Stage> &stage = context.options.stage;
  if (std::ranges::any_of(context.program.functions, [](const Function &each) {
        return each.name == "main" && each.body && !each.owner;
      })) {
    compileShader(requestFor({"main", stage}));
    return;
  }
  for (const Function *function : likelyEntries())
    attempt([&] {
      if (!stage || guessStage(*function, context.program.language) == stage)
        compileShader(requestFor({std::string(function->name)}));
    });
}

void Techniques::build() {
  const Options &options = context.options;
  const std::vector<TechniqueDeclaration> &declared = context.program.techniques;
  std::vector<std::string> names;
  names.reserve(declared.size());
  for (const TechniqueDeclaration &technique : declared)
    names.emplace_back(technique.name);
  if (options.technique && std::ranges::count(names, *options.technique) == 0)
    diagnostics.fail({}, "there is no technique '{}'; there are {}", *options.technique,
                     quotedList(names));
  if (!options.entries.empty())
    buildEntries();
  else if (declared.empty())
    buildLoneShaders();
  else
    for (const TechniqueDeclaration &technique : declared)
      attempt([&] {
        if (options.technique.value_or(std::string(technique.name)) == technique.name)
          buildTechnique(technique);
      });
  if (options.makesOneModule && !effect.shaders.empty())
    effect.module = shared.module.finish();
}

} // namespace heddle::hlsl
