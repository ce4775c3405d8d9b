#include "frontend/hlsl/Uniforms.h"

#include "frontend/hlsl/Emitter.h"
#include "frontend/hlsl/States.h"
#include "support/Rounding.h"
#include "support/Wording.h"

#include <algorithm>
#include <bit>

namespace heddle::hlsl {
namespace {

using Kind = Type::Kind;
using Family = ObjectKind::Family;

constexpr unsigned maxBufferBytes = 1 << 16;
constexpr std::size_t maxParameters = 1 << 16;

std::string textOf(const Expr *value) {
  while (value && (value->kind == Expr::Kind::Construct || value->kind == Expr::Kind::Variable))
    value = value->variable ? value->variable->initializer
                            : (value->operands.empty() ? nullptr : value->operands[0]);
  return std::string(value ? value->text : "");
}

} // namespace

bool hasUniformPart(const Type *type, const Qualifiers &qualifiers) {
  if (qualifiers.has(Qualifiers::Uniform) || (type->objects > 0 && !type->is(Family::Stream)))
    return true;
  return type->numbers > 0 && std::ranges::any_of(type->fields, [](const Field &field) {
           return hasUniformPart(field.type, field.qualifiers);
         });
}

std::vector<std::uint32_t> Effect::contentsOf(unsigned buffer) const {
  std::vector<std::uint32_t> words(buffers[buffer].size / 4);
  for (const Parameter &parameter : parameters) {
    if (parameter.kind != Parameter::Kind::Numbers || parameter.buffer != buffer)
      continue;
    const unsigned each = parameter.rows * parameter.columns;
    for (std::size_t i = 0; i < parameter.value.size(); ++i) {
      const double number = representable(parameter.value[i], parameter.scalar);
      const std::size_t at = (parameter.offset + i / each * parameter.elementStride +
                              i % each / parameter.columns * parameter.rowStride +
                              i % parameter.columns * parameter.columnStride) /
                             4;
      if (parameter.scalar == Scalar::Double && !holdsOnlyFloats)
        std::ranges::copy(std::bit_cast<std::array<std::uint32_t, 2>>(number), &words[at]);
      else if (isFloating(parameter.scalar) || holdsOnlyFloats)
        words[at] = std::bit_cast<std::uint32_t>(static_cast<float>(number));
      else
        words[at] = static_cast<std::int64_t>(number);
    }
  }
  return words;
}

Uniforms::Uniforms(Context &context, Evaluator &evaluator)
    : context(context), options(context.options), effect(context.effect), evaluator(evaluator),
      diagnostics(context.diagnostics) {}

const Uniforms::Slot *Uniforms::find(const Variable *variable) const {
  const auto found = slots.find(variable);
  return found == slots.end() ? nullptr : &found->second;
}

std::vector<const Uniforms::Slot *> Uniforms::slotsOf(unsigned buffer) const {
  std::vector<const Slot *> result;
  for (const auto &[variable, slot] : slots)
    if (slot.size > 0 && slot.buffer == buffer)
      result.push_back(&slot);
  std::ranges::sort(result, {}, &Slot::offset);
  return result;
}

void Uniforms::markReferenced(const Slot &slot) {
  const auto [first, last] = slot.parameters;
  for (std::size_t i = first; i < last && !effect.parameters[i].isReferenced; ++i)
    effect.parameters[i].isReferenced = true;
}

unsigned Uniforms::counterOf(unsigned parameter) {
  std::optional<unsigned> &binding = effect.parameters[parameter].counterBinding;
  if (!binding)
    binding = bindings++;
  return *binding;
}

StateBlock Uniforms::statesOf(unsigned parameter, unsigned element) const {
  const std::vector<StateBlock> &blocks = samplers.at(parameter)->states;
  return element < blocks.size() ? blocks[element] : StateBlock();
}

unsigned Uniforms::bufferNamed(const std::string &name) {
  const auto found = std::ranges::find(effect.buffers, name, &ConstantBuffer::name);
  if (found != effect.buffers.end())
    return found - effect.buffers.begin();
  effect.buffers.push_back({name, bindings++});
  ends.push_back(0);
  return effect.buffers.size() - 1;
}

void Uniforms::allocate(Slot &slot, std::string_view entry) {
  const Variable &variable = *slot.variable;
  const Packing packing = Packing().with(variable.qualifiers);
  slot.size = packing.sizeOf(variable.type);
  if (slot.size == 0)
    return;
  slot.buffer =
      bufferNamed(!variable.buffer.empty() ? std::string(variable.buffer)
                                           : fmt::format("${}", entry.empty() ? "Globals" : entry));
  slot.offset = variable.packOffset.value_or(packing.place(variable.type, ends[slot.buffer]));
  if (packing.place(variable.type, slot.offset) != slot.offset)
    diagnostics.fail(variable.at, "a '{}' cannot begin at this packoffset", variable.type->text());
  if (slot.offset < ends[slot.buffer])
    for (const Slot *other : slotsOf(slot.buffer))
      if (other->offset < slot.offset + slot.size && slot.offset < other->offset + other->size)
        diagnostics.fail(variable.at, "'{}' overlaps '{}'", variable.name, other->variable->name);
  if (slot.offset + slot.size > maxBufferBytes)
    diagnostics.fail(variable.at, "the constant buffer '{}' grows past the limit of {} bytes",
                     effect.buffers[slot.buffer].name, maxBufferBytes);
  ends[slot.buffer] = std::max(ends[slot.buffer], slot.offset + slot.size);
  effect.buffers[slot.buffer].size = roundUp(ends[slot.buffer], registerBytes);
}

std::vector<Annotation> Uniforms::annotationsOf(const std::vector<const Variable *> &list) {
  std::vector<Annotation> annotations;
  for (const Variable *each : list) {
    Annotation &annotation = annotations.emplace_back(std::string(each->name), each->type->text());
    if (each->type->objects > 0)
      annotation.text = textOf(each->initializer);
    else if (each->initializer)
      annotation.numbers = evaluator.require(*each->initializer, "an annotation");
  }
  return annotations;
}

void Uniforms::applySetting(Parameter &parameter) {
  for (const Setting &setting : options.settings) {
    if (!setting.applyTo(parameter.name, std::max(parameter.elements, 1U), parameter.value))
      continue;
    applied.insert(setting.name);
    for (double &component : parameter.value)
      component = representable(component, parameter.scalar);
    parameter.isInitialized = true;
  }
}

void Uniforms::checkSettings() const {
  std::vector<std::string> names;
  for (const Parameter &parameter : effect.parameters)
    if (parameter.kind == Parameter::Kind::Numbers && !options.settings.empty())
      names.push_back(parameter.name);
  for (const Setting &setting : options.settings)
    if (!applied.contains(setting.name))
      diagnostics.error({}, "there is no uniform '{}'; there are {}", setting.name,
                        quotedList(names));
}

void Uniforms::describeObject(const Type *type, Parameter &parameter, Slot &slot) {
  const ObjectKind &kind = *type->innermost()->object;
  const Variable &variable = *slot.variable;
  parameter.dimension = kind.dimension;
  if (kind.family == Family::String) {
    parameter.kind = Parameter::Kind::String;
    parameter.text = textOf(variable.initializer);
    return;
  }
  parameter.binding = bindings++;
  if (kind.family == Family::Texture) {
    parameter.kind =
        kind.has(ObjectKind::Writable) ? Parameter::Kind::StorageImage : Parameter::Kind::Texture;
    parameter.scalar = type->innermost()->element->scalar;
  } else if (kind.family == Family::Sampler) {
    const bool isSeparate = kind.has(ObjectKind::Separate);
    parameter.kind = isSeparate ? Parameter::Kind::Sampler : Parameter::Kind::CombinedSampler;
    const Api api =
        isSeparate || (context.program.samplesObjects && kind.dimension == Dimension::Unknown)
            ? Api::Direct3D10
        : context.program.language == Language::Cg ? Api::OpenGl
                                                   : Api::Direct3D9;
    const auto index = static_cast<unsigned>(effect.parameters.size());
    samplers[index] = &variable;
    for (unsigned i = 0; i < type->objects; ++i)
      parameter.samplers.push_back(resolveSampler(statesOf(index, i), api, evaluator, diagnostics));
  } else {
    parameter.kind = Parameter::Kind::StorageBuffer;
    const Type *element = type->innermost()->element;
    parameter.elementStride = element ? Packing{false}.strideOf(element) : 4;
    if (kind.has(ObjectKind::Counted))
      parameter.counterBinding = bindings++;
  }
}

void Uniforms::list(const Part &part, Slot &slot, std::span<double> &numbers,
                    const Parameter &common) {
  const Type *type = part.type;
  const Type *inner = type->innermost();
  const Packing packing = Packing().with(part.qualifiers);
  if (type->numbers + type->objects == 0)
    return;
  if (inner->is(Kind::Struct)) {
    for (unsigned i = 0; i < type->partCount(); ++i) {
      if (type->is(Kind::Array)) {
        list({type->element, fmt::format("{}[{}]", part.name, i), part.qualifiers,
              part.offset + i * packing.strideOf(type->element), part.isUniform},
             slot, numbers, common);
        continue;
      }
      const Field &field = type->fields[i];
      list({field.type, fmt::format("{}.{}", part.name, field.name), field.qualifiers,
            part.offset + packing.offsetOf(type, i),
            part.isUniform || field.qualifiers.has(Qualifiers::Uniform)},
           slot, numbers, common);
    }
    return;
  }
  const std::span<double> own = numbers.first(type->numbers);
  numbers = numbers.subspan(type->numbers);
  const bool isResource =
      inner->object && (inner->object->family <= Family::Bytes || inner->is(Family::String));
  for (unsigned i = 0; i < type->objects; ++i)
    slot.objects.push_back(
        {isResource ? static_cast<unsigned>(effect.parameters.size()) : Handle::none, i});
  if (inner->object ? !isResource : !part.isUniform)
    return;
  if (effect.parameters.size() == maxParameters)
    diagnostics.stop(slot.variable->at, fmt::format("there are over {} uniforms", maxParameters));

  Parameter parameter = common;
  parameter.name = part.name;
  parameter.type = inner->text();
  parameter.semantic = part.qualifiers.semantic;
  if (type != inner)
    parameter.elements = inner->object ? type->objects : type->numbers / inner->numbers;
  if (inner->object) {
    describeObject(type, parameter, slot);
  } else {
    parameter.scalar = inner->scalar;
    parameter.rows = inner->rows;
    parameter.columns = inner->columns;
    parameter.buffer = slot.buffer;
    parameter.offset = part.offset;
    parameter.elementStride = packing.strideOf(inner);
    parameter.rowStride = packing.rowStride(inner);
    parameter.columnStride = packing.columnStride(inner);
    parameter.value.assign(own.begin(), own.end());
    applySetting(parameter);
    std::ranges::copy(parameter.value, own.begin());
  }
  effect.parameters.push_back(std::move(parameter));
}

void Uniforms::add(const Variable &variable, std::string_view entry) {
  if (slots.contains(&variable) || variable.type->isOpen())
    return;
  Slot slot{&variable};
  allocate(slot, entry);
  const bool isInitialized = variable.initializer && variable.type->numbers > 0;
  slot.numbers = isInitialized ? evaluator.require(*variable.initializer, "a uniform's initialiser")
                               : std::vector<double>(variable.type->numbers);
  if (const Changed alone(context.uniforms, static_cast<Uniforms *>(nullptr));
      isInitialized && !evaluator.evaluate(*variable.initializer))
    diagnostics.warn(variable.at,
                     "the uniform '{}' is computed once, from the initial values of other "
                     "variables; make it static to follow them",
                     variable.name);
  std::span<double> numbers = slot.numbers;
  slot.parameters.first = effect.parameters.size();
  list({variable.type, std::string(variable.name), variable.qualifiers, slot.offset,
        entry.empty() || variable.isUniformParameter()},
       slot, numbers,
       {.registerName = std::string(variable.registerName),
        .entry = std::string(entry),
        .annotations = annotationsOf(variable.annotations),
        .isInitialized = isInitialized});
  slot.parameters.second = effect.parameters.size();
  slots.emplace(&variable, std::move(slot));
}

} // namespace heddle::hlsl
