#include "frontend/hlsl/Signature.h"

#include "frontend/hlsl/Intrinsics.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {

struct Signature::SystemValue {
  std::string_view semantic;
  /// A letter for each stage that may read it, and a capital for each that may write it.
  std::string_view uses;
  spv::BuiltIn builtIn;
  Scalar scalar;
  unsigned components = 1;
  spv::Capability capability = spv::CapabilityShader;
};

namespace {

using Kind = Type::Kind;

constexpr unsigned maxLocations = 32;
constexpr unsigned maxDistances = 8;
/// Where shaders that are compiled apart put TEXCOORD0 to 7, COLOR0 and 1, FOG and the others.
constexpr unsigned firstColor = 8, fogLocation = 10, firstOther = 11;

std::string_view lastNameOf(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string spelling(const auto &each) {
  return each.index == 0 && each.semantic != "TEXCOORD"
             ? each.semantic
             : fmt::format("{}{}", each.semantic, each.index);
}

/// 0 for clipping and 1 for culling.
std::optional<unsigned> distanceKindOf(const Leaf &leaf) {
  if (leaf.semantic == "SV_CLIPDISTANCE" || leaf.semantic == "SV_CULLDISTANCE")
    return leaf.semantic == "SV_CULLDISTANCE";
  return std::nullopt;
}

bool isBeforeModel(std::string_view profile, char model) {
  return profile.size() > 3 && profile[2] == '_' && profile[3] < model;
}

} // namespace

const Signature::SystemValue *Signature::findSystemValue(const Leaf &leaf, bool isOutput) const {
  using enum Scalar;
  // clang-format off
  static constexpr SystemValue table[] = {
      {"SV_POSITION", "VgG", spv::BuiltInPosition, Float, 4},
      {"SV_POSITION", "f", spv::BuiltInFragCoord, Float, 4},
      {"VPOS", "f", spv::BuiltInFragCoord, Float, 4},
      {"WPOS", "f", spv::BuiltInFragCoord, Float, 4},
      {"PSIZE", "VG", spv::BuiltInPointSize, Float},
      {"SV_VERTEXID", "v", spv::BuiltInVertexIndex, Int},
      {"SV_INSTANCEID", "v", spv::BuiltInInstanceIndex, Int},
      {"SV_PRIMITIVEID", "gGf", spv::BuiltInPrimitiveId, Int, 1, spv::CapabilityGeometry},
      {"SV_GSINSTANCEID", "g", spv::BuiltInInvocationId, Int},
      {"SV_RENDERTARGETARRAYINDEX", "Gf", spv::BuiltInLayer, Int, 1, spv::CapabilityGeometry},
      {"SV_VIEWPORTARRAYINDEX", "Gf", spv::BuiltInViewportIndex, Int, 1, spv::CapabilityMultiViewport},
      {"SV_ISFRONTFACE", "f", spv::BuiltInFrontFacing, Bool},
      {"VFACE", "f", spv::BuiltInFrontFacing, Bool},
      {"SV_SAMPLEINDEX", "f", spv::BuiltInSampleId, Int, 1, spv::CapabilitySampleRateShading},
      {"SV_COVERAGE", "fF", spv::BuiltInSampleMask, Int},
      {"SV_DEPTH", "F", spv::BuiltInFragDepth, Float},
      {"SV_DEPTHGREATEREQUAL", "F", spv::BuiltInFragDepth, Float},
      {"SV_DEPTHLESSEQUAL", "F", spv::BuiltInFragDepth, Float},
      {"DEPTH", "F", spv::BuiltInFragDepth, Float},
      {"SV_DISPATCHTHREADID", "c", spv::BuiltInGlobalInvocationId, Uint, 3},
      {"SV_GROUPID", "c", spv::BuiltInWorkgroupId, Uint, 3},
      {"SV_GROUPTHREADID", "c", spv::BuiltInLocalInvocationId, Uint, 3},
      {"SV_GROUPINDEX", "c", spv::BuiltInLocalInvocationIndex, Uint},
  };
  // clang-format on
  if (const Varying *source = isOutput ? nullptr : findSource(leaf);
      leaf.index != 0 || (source && source->location))
    return nullptr;
  std::string_view semantic = leaf.semantic;
  if (semantic == "POSITION" &&
      std::ranges::count(leaves[isOutput], "SV_POSITION", &Leaf::semantic) == 0)
    semantic = "SV_POSITION";
  if (semantic == "PSIZE" && !isOld && !request.profile.empty())
    return nullptr;
  const char use = (isOutput ? "VGFC" : "vgfc")[static_cast<int>(shader.stage)];
  for (const SystemValue &row : table)
    if (row.semantic == semantic && row.uses.find(use) != std::string_view::npos)
      return &row;
  return nullptr;
}

const Varying *Signature::findSource(const Leaf &leaf) const {
  if (previous)
    for (const Varying &output : previous->outputs)
      if (output.semantic == leaf.semantic && output.index == leaf.index)
        return &output;
  return nullptr;
}

unsigned Signature::vertices() const {
  constexpr unsigned counts[] = {1, 2, 3, 4, 6};
  return shader.stage == Stage::Geometry ? counts[static_cast<int>(shader.primitive)] : 0;
}

void Signature::imply(std::vector<Leaf> &list, bool isOutput) {
  for (Leaf &leaf : list)
    rename(leaf, isOutput);
  const std::string semantic = isOutput && shader.stage == Stage::Fragment ? "COLOR" : "TEXCOORD";
  std::set<unsigned> taken;
  for (const Leaf &leaf : list)
    if (leaf.semantic == semantic)
      taken.insert(leaf.index);
  unsigned next = 0;
  for (Leaf &leaf : list) {
    if (!leaf.semantic.empty())
      continue;
    if (context.program.language != Language::Cg)
      diagnostics.fail(leaf.at, "{} of '{}' needs a semantic",
                       leaf.name.empty() ? "the result" : fmt::format("'{}'", leaf.name),
                       request.function->name);
    while (taken.contains(next))
      ++next;
    leaf.semantic = semantic;
    leaf.index = next++;
    if (previous && !isOutput)
      for (const Varying &output : previous->outputs)
        if (output.isImplied && lastNameOf(output.name) == lastNameOf(leaf.name))
          leaf.index = output.index;
    implied[isOutput][leaf.name] = leaf;
  }
}

Signature::Signature(Context &context, Values &values, const ShaderRequest &request,
                     const Reach &reach, Shader &shader)
    : context(context), diagnostics(context.diagnostics), values(values), module(values.module),
      request(request), reach(reach), shader(shader),
      previous(request.previous ? &context.effect.shaders[*request.previous] : nullptr),
      isOld(context.program.language == Language::Cg || isBeforeModel(request.profile, '4')) {
  const Function &entry = *request.function;
  for (const Variable *parameter : entry.parameters) {
    const Type *type = parameter->type;
    if (type->is(ObjectKind::Family::Stream) && std::exchange(stream, parameter))
      diagnostics.unsupported(parameter->at, "a second stream", "write to one");
    if (parameter->isIn() && !parameter->isUniformParameter())
      listLeaves(vertices() > 0 && type->is(Kind::Array) ? type->element : type,
                 parameter->qualifiers, std::string(parameter->name), parameter->at,
                 shader.stage == Stage::Vertex, leaves[0]);
  }
  leaves[1] = outputsOf(entry);
  for (const Expr *emit : reach.emits)
    for (std::size_t i = 0; i < emit->operands.size(); ++i)
      listLeaves(emit->operands[i]->type, {.semantic = emit->semantics[i]}, "", emit->at, false,
                 leaves[1]);
  imply(leaves[0], false);
  imply(leaves[1], true);
}

bool Signature::isSecondColor(const Leaf &leaf, bool isOutput) const {
  return isOutput && request.blendsSecondColor && leaf.index == 1;
}

unsigned Signature::locationOf(const Leaf &leaf, bool isOutput) {
  unsigned location = 0;
  if (isOutput && shader.stage == Stage::Fragment) {
    if ((leaf.semantic != "COLOR" && leaf.semantic != "SV_TARGET") ||
        leaf.index >= graphics::maxTargets)
      diagnostics.fail(leaf.at, "a fragment shader has no output '{}'", spelling(leaf));
    if (!locations[1].insert(leaf.index).second)
      diagnostics.fail(leaf.at, "two outputs are for target {}", leaf.index);
    return isSecondColor(leaf, isOutput) ? 0 : leaf.index;
  }
  if (shader.stage == Stage::Compute)
    diagnostics.fail(leaf.at, "a compute shader has no {} '{}'", isOutput ? "output" : "input",
                     spelling(leaf));
  // Shaders that are compiled apart must agree by their semantics alone.
  if (!request.isInPass && (isOutput || shader.stage != Stage::Vertex))
    location = leaf.semantic == "TEXCOORD" && leaf.index < firstColor ? leaf.index
               : leaf.semantic == "COLOR" && leaf.index < 2           ? firstColor + leaf.index
               : leaf.semantic == "FOG" && leaf.index == 0            ? fogLocation
                                                                      : firstOther;
  while (!locations[isOutput].insert(location).second)
    ++location;
  if (location >= maxLocations)
    diagnostics.fail(leaf.at, "'{}' passes the limit of {} {}", request.function->name,
                     maxLocations, isOutput ? "outputs" : "inputs");
  return location;
}

Id Signature::declare(const Leaf &leaf, const Type *type, bool isOutput, bool isPerVertex) {
  const Id variable = module.variable(
      isOutput ? spv::StorageClassOutput : spv::StorageClassInput,
      values.typeOf(isPerVertex ? context.program.types.arrayOf(type, vertices()) : type));
  if (!isOutput && shader.stage == Stage::Fragment && isInteger(type->innermost()->scalar))
    module.decorate(variable, spv::DecorationFlat);
  module.name(variable, fmt::format("{}_{}{}", isOutput ? "out" : "in", leaf.semantic, leaf.index));
  return interface.emplace_back(variable);
}

Signature::Port Signature::declareSystem(const Leaf &leaf, const SystemValue &system,
                                         bool isOutput) {
  const Type *type = numbersType(system.scalar, system.components);
  Id &variable = builtIns[{system.builtIn, isOutput}];
  if (variable == 0) {
    module.require(system.capability);
    if (system.builtIn == spv::BuiltInPointSize && shader.stage == Stage::Geometry)
      module.require(spv::CapabilityGeometryPointSize);
    variable = declare(
        leaf,
        system.builtIn == spv::BuiltInSampleMask ? context.program.types.arrayOf(type, 1) : type,
        isOutput, !isOutput && system.builtIn == spv::BuiltInPosition);
    module.decorate(variable, spv::DecorationBuiltIn, {system.builtIn});
  }
  (isOutput ? shader.outputs : shader.inputs)
      .push_back({leaf.name, leaf.semantic, 0, std::nullopt, system.scalar, system.components});
  return {variable, type, &system};
}

Signature::Port Signature::declareVarying(const Leaf &leaf, bool isOutput) {
  Varying varying{leaf.name,
                  leaf.semantic,
                  leaf.index,
                  {},
                  leaf.type->scalar,
                  leaf.type->numbers,
                  implied[isOutput].contains(leaf.name)};
  varying.scalar = isFloating(varying.scalar) || isOld ? Scalar::Float
                   : varying.scalar == Scalar::Bool    ? Scalar::Uint
                                                       : varying.scalar;
  // The old models' registers have four components, whatever either side declares.
  if (isOld && (isOutput || shader.stage != Stage::Vertex))
    varying.components = 4;
  if (const Varying *source = isOutput ? nullptr : findSource(leaf)) {
    if (!isOld && source->components < varying.components)
      diagnostics.warn(leaf.at, "'{}' reads {} components of {}, and '{}' writes {}", shader.entry,
                       varying.components, spelling(leaf), previous->entry, source->components);
    varying.location = source->location;
    varying.scalar = source->scalar;
    varying.components = source->components;
  } else {
    varying.location = locationOf(leaf, isOutput);
  }
  const Type *type = numbersType(varying.scalar, varying.components);
  const Id variable = declare(leaf, type, isOutput, !isOutput && vertices() > 0);
  module.decorate(variable, spv::DecorationLocation, {*varying.location});
  if (isSecondColor(leaf, isOutput))
    module.decorate(variable, spv::DecorationIndex, {1});
  const bool isInterpolated = shader.stage == Stage::Fragment ? !isOutput : isOutput;
  const std::pair<std::uint32_t, spv::Decoration> modes[] = {
      {Qualifiers::Flat, spv::DecorationFlat},
      {Qualifiers::NoPerspective, spv::DecorationNoPerspective},
      {Qualifiers::Centroid, spv::DecorationCentroid},
      {Qualifiers::PerSample, spv::DecorationSample}};
  for (const auto &[flag, decoration] : modes)
    if (isInterpolated && (leaf.flags & flag) && isFloating(varying.scalar))
      module.decorate(variable, decoration);
  if (isInterpolated && (leaf.flags & Qualifiers::PerSample))
    module.require(spv::CapabilitySampleRateShading);
  if (isInterpolated && isOutput && isInteger(varying.scalar))
    module.decorate(variable, spv::DecorationFlat);
  (isOutput ? shader.outputs : shader.inputs).push_back(std::move(varying));
  return {variable, type};
}

void Signature::declareOutputs(Id function) {
  std::array<unsigned, 2> counts{};
  for (const Leaf &leaf : leaves[1]) {
    Port &port = ports[1][{leaf.semantic, leaf.index}];
    if (port.variable != 0 && reach.emits.empty() && !isOld)
      diagnostics.fail(leaf.at, "two outputs have the semantic {}", spelling(leaf));
    if (port.variable != 0)
      continue;
    const SystemValue *system = findSystemValue(leaf, true);
    port = system ? declareSystem(leaf, *system, true) : declareVarying(leaf, true);
    // A distance is a varying too, since the next stage may read it.
    if (const auto kind = distanceKindOf(leaf))
      port.firstDistance = std::exchange(counts[*kind], counts[*kind] + leaf.type->numbers);
    if (counts[0] + counts[1] > maxDistances)
      diagnostics.fail(leaf.at, "there are over {} clip and cull distances", maxDistances);
  }
  if (request.blendsSecondColor && !locations[1].contains(1))
    diagnostics.warn(request.at, "the pass blends with a second colour, and '{}' has no SV_Target1",
                     request.function->name);
  if (builtIns.contains({spv::BuiltInFragDepth, true}))
    module.addMode(function, spv::ExecutionModeDepthReplacing);
  for (unsigned kind = 0; kind < 2; ++kind) {
    if (counts[kind] == 0)
      continue;
    module.require(kind == 0 ? spv::CapabilityClipDistance : spv::CapabilityCullDistance);
    distances[kind] = declare(
        {.semantic = "distances", .index = kind},
        context.program.types.arrayOf(scalarType(Scalar::Float), counts[kind]), true, false);
    module.decorate(distances[kind], spv::DecorationBuiltIn,
                    {kind == 0 ? spv::BuiltInClipDistance : spv::BuiltInCullDistance});
  }
}

unsigned Signature::outputComponents() const {
  unsigned count = 0;
  for (const Varying &output : shader.outputs)
    count += output.components;
  return count;
}

Value Signature::resize(const Value &value, const Type *type) {
  const Type *scalar = scalarType(value.type->scalar);
  if (value.type->numbers >= type->numbers)
    return values.convert(value, type);
  return values.build(type, [&](unsigned i) {
    return values.convert(i < value.type->numbers ? value[i] : values.constant(scalar, i == 3),
                          type->element);
  });
}

Value Signature::readLeaf(const Leaf &leaf, std::optional<unsigned> vertex, bool isUsed) {
  Port &port = ports[0][{leaf.semantic, leaf.index}];
  if (port.variable == 0) {
    const SystemValue *system = findSystemValue(leaf, false);
    const Varying *source = findSource(leaf);
    const bool isMissing = !system && previous && !(source && source->location);
    const bool isNamed = isUsed && (!leaf.field || reach.fields.contains(leaf.field));
    // The old models ignore an input that is never used.
    if (isMissing && (isNamed || !isOld)) {
      std::vector<std::string> written;
      written.reserve(previous->outputs.size());
      for (const Varying &output : previous->outputs)
        written.push_back(spelling(output));
      diagnostics.fail(leaf.at, "'{}' reads {}, which '{}' does not write; it writes {}",
                       shader.entry, spelling(leaf), previous->entry, quotedList(written));
    }
    if (isMissing || (!isUsed && (isOld || system)))
      return values.constant(leaf.type, 0);
    port = system ? declareSystem(leaf, *system, false) : declareVarying(leaf, false);
  }
  const spv::BuiltIn builtIn = port.system ? port.system->builtIn : spv::BuiltInMax;
  const bool isPerVertex = vertices() > 0 && (!port.system || builtIn == spv::BuiltInPosition);
  Id pointer = port.variable;
  const Id type = values.typeOf(port.type);
  if (isPerVertex || builtIn == spv::BuiltInSampleMask)
    pointer = module.emit(spv::OpAccessChain, module.pointerTo(spv::StorageClassInput, type),
                          {pointer, values.integer(vertex.value_or(0)).id});
  Value value = values.wrap(port.type, module.emit(spv::OpLoad, type, {pointer}));
  if (builtIn == spv::BuiltInFrontFacing && leaf.semantic == "VFACE" &&
      leaf.type->scalar != Scalar::Bool)
    value = value.as(Scalar::Float) * 2 - 1;
  else if (builtIn == spv::BuiltInFragCoord && leaf.semantic == "VPOS")
    value = values.slice(value, 0, 2) - 0.5;
  else if (builtIn == spv::BuiltInFragCoord && leaf.semantic != "WPOS")
    value = values.join(port.type, {values.slice(value, 0, 3), 1 / value[3]});
  return resize(value, leaf.type);
}

Value Signature::assemble(const Type *type, const Qualifiers &qualifiers,
                          std::span<const Value> &rest, const std::function<Value()> &uniform) {
  if (type->numbers + type->objects == 0 || type->is(ObjectKind::Family::Stream))
    return values.constant(type, 0);
  if (type->numbers == 0 || qualifiers.has(Qualifiers::Uniform))
    return uniform();
  if (type->is(Kind::Scalar) || type->is(Kind::Vector))
    return std::exchange(rest, rest.subspan(1)).front();
  if (type->is(Kind::Matrix) && shader.stage == Stage::Vertex &&
      !qualifiers.has(Qualifiers::RowMajor)) {
    const std::span<const Value> columns = std::exchange(rest, rest.subspan(type->columns));
    return values.build(type, [&](unsigned row) {
      return values.build(type->element, [&](unsigned column) { return columns[column][row]; });
    });
  }
  return values.build(type, [&](unsigned i) {
    return assemble(type->part(i), type->is(Kind::Struct) ? type->fields[i].qualifiers : qualifiers,
                    rest, [&] { return uniform()[i]; });
  });
}

Value Signature::read(const Variable &parameter, const Type *type,
                      const std::function<Value()> &uniform) {
  const auto readOne = [&](const Type *one, std::optional<unsigned> vertex) {
    std::vector<Leaf> list;
    listLeaves(one, parameter.qualifiers, std::string(parameter.name), parameter.at,
               shader.stage == Stage::Vertex, list);
    std::vector<Value> read;
    for (Leaf &leaf : list) {
      rename(leaf, false);
      read.push_back(readLeaf(leaf, vertex, parameter.isUsed || parameter.isOut()));
    }
    std::span<const Value> rest = read;
    return assemble(one, parameter.qualifiers, rest,
                    [&] { return vertex ? uniform()[*vertex] : uniform(); });
  };
  if (vertices() == 0 || !type->is(Kind::Array))
    return readOne(type, std::nullopt);
  if (type->length != vertices())
    diagnostics.fail(parameter.at, "'{}' needs {} elements, one for each vertex", parameter.name,
                     vertices());
  return values.build(type, [&](unsigned vertex) { return readOne(type->element, vertex); });
}

void Signature::writeLeaf(const Leaf &leaf, Value value) {
  const Port &port = ports[1].at({leaf.semantic, leaf.index});
  const auto pointerTo = [&](Id array, const Type *element, unsigned index) {
    return module.emit(spv::OpAccessChain,
                       module.pointerTo(spv::StorageClassOutput, values.typeOf(element)),
                       {array, values.integer(index).id});
  };
  if (port.firstDistance)
    for (unsigned i = 0; i < value.type->numbers && *port.firstDistance + i < maxDistances; ++i)
      module.emitVoid(spv::OpStore, {pointerTo(distances[*distanceKindOf(leaf)],
                                               scalarType(Scalar::Float), *port.firstDistance + i),
                                     value[i].as(Scalar::Float).id});
  // Cg's depth is a register's z.
  if (port.system && port.system->builtIn == spv::BuiltInFragDepth && value.type->numbers > 2)
    value = value[2];
  value = resize(value, port.type);
  const bool clampsColors = isBeforeModel(request.profile, '3') || request.profile == "arbvp1" ||
                            request.profile.starts_with("vp");
  if (shader.stage == Stage::Vertex && leaf.semantic == "COLOR" && clampsColors)
    value = values.extended(GLSLstd450NClamp, value.type, {value, value.like(0), value.like(1)});
  if (shader.stage == Stage::Fragment && !port.system && leaf.index == 0 &&
      request.alphaTest != graphics::Comparison::Always) {
    // The old hardware compares the bytes that a target would hold.
    constexpr Operator tests[] = {Operator::None,          Operator::Less,    Operator::Equal,
                                  Operator::LessOrEqual,   Operator::Greater, Operator::NotEqual,
                                  Operator::GreaterOrEqual};
    const auto byteOf = [&](const Value &alpha) {
      const Value clamped =
          values.extended(GLSLstd450NClamp, alpha.type, {alpha, alpha.like(0), alpha.like(1)});
      return values.extended(GLSLstd450Floor, alpha.type, {clamped * 255 + 0.5});
    };
    const Value alpha = resize(value, vectorType(Scalar::Float, 4))[3];
    const Operator test = tests[static_cast<int>(request.alphaTest)];
    discardIf(test == Operator::None
                  ? values.constant(scalarType(Scalar::Bool), 1)
                  : values.unary(Operator::Not,
                                 values.binary(test, byteOf(alpha),
                                               byteOf(alpha.like(request.alphaReference)))));
  }
  const bool isMask = port.system && port.system->builtIn == spv::BuiltInSampleMask;
  module.emitVoid(spv::OpStore,
                  {isMask ? pointerTo(port.variable, port.type, 0) : port.variable, value.id});
}

void Signature::write(const Value &value, const Qualifiers &qualifiers, const std::string &name,
                      Location at) {
  std::vector<Leaf> list;
  listLeaves(value.type, qualifiers, name, at, false, list);
  auto next = list.begin();
  const std::function<void(const Value &, const Qualifiers &)> visit = [&](const Value &part,
                                                                           const Qualifiers &own) {
    const Type *type = part.type;
    if (type->numbers == 0 || own.has(Qualifiers::Uniform))
      return;
    if (type->is(Kind::Scalar) || type->is(Kind::Vector)) {
      rename(*next, true);
      return writeLeaf(*next++, part);
    }
    for (unsigned i = 0; i < type->partCount(); ++i)
      visit(part[i], type->is(Kind::Struct) ? type->fields[i].qualifiers : own);
  };
  visit(value, qualifiers);
}

void Signature::append(const Value &vertex, Location at) {
  if (!stream || stream->type->element != vertex.type)
    diagnostics.fail(at, "this stream is no parameter of '{}'", shader.entry);
  write(vertex, stream->qualifiers, std::string(stream->name), at);
}

} // namespace heddle::hlsl
