// Constant and storage buffers, with Direct3D's packing.
//
// Vulkan 1.0 cannot declare all of that packing, such as a float3 at offset 4 or a scalar after an
// array's last element. A scalar, vector or matrix that it can declare is a member of the block.
// The rest are read from members that are arrays of registers, and a storage buffer from words.

#include "frontend/hlsl/Emitter.h"
#include "frontend/hlsl/Methods.h"
#include "support/Rounding.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

using Kind = Place::Kind;
using Slot = Uniforms::Slot;

bool holdsOnlyFloats(const Type *type) {
  type = type->innermost();
  if (type->isNumeric())
    return isFloating(type->scalar) && type->scalar != Scalar::Double;
  return type->numbers == 0 || std::ranges::all_of(type->fields, holdsOnlyFloats, &Field::type);
}

bool canBeMember(const Slot &slot, bool isAlone) {
  const Type *type = slot.variable->type;
  if (!type->isNumeric() || type->scalar == Scalar::Bool || type->scalar == Scalar::Double)
    return false;
  if (type->is(Type::Kind::Matrix))
    return isAlone && Values::isNativeMatrix(type);
  return slot.offset % (type->numbers == 3 ? 16 : type->numbers * 4) == 0;
}

/// A member of a block: one uniform, or the registers that hold several.
struct Member {
  std::span<const Slot *const> slots;
  bool isRegisters;
};

std::vector<Member> membersOf(std::span<const Slot *const> slots, bool isOneArray) {
  std::vector<Member> members;
  while (!slots.empty()) {
    std::size_t count = 1;
    while (count < slots.size() &&
           (isOneArray ||
            slots[count]->offset <
                roundUp(slots[count - 1]->offset + slots[count - 1]->size, registerBytes)))
      ++count;
    const auto sharers = slots.first(count);
    if (!isOneArray && std::ranges::all_of(sharers, [&](const Slot *slot) {
          return canBeMember(*slot, count == 1);
        }))
      for (std::size_t i = 0; i < count; ++i)
        members.push_back({sharers.subspan(i, 1), false});
    else
      members.push_back({sharers, true});
    slots = slots.subspan(count);
  }
  return members;
}

} // namespace

const Emitter::Block &Emitter::blockOf(unsigned buffer) {
  Block &block = blocks[buffer];
  if (block.variable != 0)
    return block;
  const bool isOneArray = context.options.isForOpenGl;
  const std::vector<const Slot *> slots = context.uniforms->slotsOf(buffer);
  const std::vector<Member> members = membersOf(slots, isOneArray);
  const auto startOf = [](const Member &member) {
    const unsigned offset = member.slots[0]->offset;
    return member.isRegisters ? offset / registerBytes * registerBytes : offset;
  };
  Words types;
  for (const Member &member : members) {
    const bool isFloat = isOneArray || std::ranges::all_of(member.slots, [](const Slot *slot) {
                           return holdsOnlyFloats(slot->variable->type);
                         });
    const Scalar unit = isFloat ? Scalar::Float : Scalar::Uint;
    for (const Slot *slot : member.slots)
      block.members[slot->variable] = {.kind = member.isRegisters ? Kind::Registers : Kind::Pointer,
                                       .type = slot->variable->type,
                                       .storage = spv::StorageClassUniform,
                                       .member = static_cast<unsigned>(types.size()),
                                       .unit = unit,
                                       .offset = slot->offset - startOf(member),
                                       .packing = Packing().with(slot->variable->qualifiers)};
    if (!member.isRegisters) {
      types.push_back(values.typeOf(member.slots[0]->variable->type));
      continue;
    }
    const unsigned bytes =
        member.slots.back()->offset + member.slots.back()->size - startOf(member);
    types.push_back(module.distinctType(
        spv::OpTypeArray, {values.typeOf(vectorType(unit, 4)),
                           values.word(roundUp(bytes, registerBytes) / registerBytes).id}));
    module.decorate(types.back(), spv::DecorationArrayStride, {registerBytes});
  }

  const Id type = module.distinctType(spv::OpTypeStruct, types);
  for (unsigned i = 0; i < members.size(); ++i) {
    const Variable &first = *members[i].slots[0]->variable;
    // Reports show this name, and the largest uniform is the one that an index can leave.
    module.nameMember(type, i, std::ranges::max(members[i].slots, {}, &Slot::size)->variable->name);
    module.decorateMember(type, i, spv::DecorationOffset, {startOf(members[i])});
    if (!members[i].isRegisters && first.type->is(Type::Kind::Matrix)) {
      module.decorateMember(type, i, spv::DecorationMatrixStride, {registerBytes});
      module.decorateMember(type, i,
                            first.qualifiers.has(Qualifiers::RowMajor) ? spv::DecorationColMajor
                                                                       : spv::DecorationRowMajor);
    }
  }
  const ConstantBuffer &described = context.effect.buffers[buffer];
  module.name(type, described.name);
  module.decorate(type, spv::DecorationBlock);
  block.variable = module.variable(spv::StorageClassUniform, type);
  module.decorate(block.variable, spv::DecorationDescriptorSet, {0});
  module.decorate(block.variable, spv::DecorationBinding, {described.binding});
  shader->buffers.push_back(buffer);
  return block;
}

Place Emitter::uniformPlace(const Variable &variable, Location at) {
  const Slot *slot = context.uniforms->find(&variable);
  if (!slot && variable.type->isOpen())
    diagnostics.unsupported(
        at, fmt::format("the uniform '{}', an interface or an array of no length", variable.name),
        "declare it with a structure's type and a length");
  if (!slot)
    throw Abandoned();
  if (variable.isUsed)
    context.uniforms->markReferenced(*slot);
  Place place{.kind = Kind::Registers, .type = variable.type};
  if (slot->size > 0) {
    const Block &block = blockOf(slot->buffer);
    place = block.members.at(&variable);
    place.pointer = block.variable;
    if (place.kind == Kind::Pointer)
      place = pointInto(place, variable.type, values.integer(place.member).id);
  }
  if (!slot->objects.empty())
    place.objects = std::make_shared<Place::Objects>(slot->objects);
  return place;
}

Id Emitter::wordsBlock(bool isWritable) {
  Id &block = wordsBlocks[isWritable];
  if (block != 0)
    return block;
  const Id array =
      module.distinctType(spv::OpTypeRuntimeArray, {values.typeOf(scalarType(Scalar::Uint))});
  module.decorate(array, spv::DecorationArrayStride, {4});
  block = module.distinctType(spv::OpTypeStruct, {array});
  module.name(block, isWritable ? "RWWords" : "Words");
  module.nameMember(block, 0, "words");
  module.decorate(block, spv::DecorationBufferBlock);
  module.decorateMember(block, 0, spv::DecorationOffset, {0});
  if (!isWritable)
    module.decorateMember(block, 0, spv::DecorationNonWritable);
  return block;
}

Place Emitter::bufferPlace(const Value &buffer, const Type *type, const Value &words, Location at) {
  if (buffer.type->is(ObjectKind::Family::Patch))
    diagnostics.unsupported(at, "tessellation", "tessellate the mesh beforehand");
  if (!shader)
    throw NotConstant();
  return {.kind = Kind::Words,
          .type = type,
          .pointer =
              resource(buffer, wordsBlock(buffer.type->object->has(ObjectKind::Writable)),
                       spv::StorageClassUniform, {.kind = Parameter::Kind::StorageBuffer}, at),
          .storage = spv::StorageClassUniform,
          .extra = words.as(Scalar::Int),
          .packing = {false}};
}

Id Emitter::wordPointer(const Place &place, unsigned offset) {
  const Value index = offset == 0 ? place.extra : place.extra + offset / 4.0;
  return module.emit(
      spv::OpAccessChain,
      module.pointerTo(spv::StorageClassUniform, values.typeOf(scalarType(Scalar::Uint))),
      {place.pointer, values.integer(0).id, index.id});
}

Value Emitter::loadVector(const Place &place, const Type *type, unsigned offset, unsigned stride) {
  const Type *registerType = vectorType(place.unit, 4);
  std::map<unsigned, Value> loaded;
  const auto registerAt = [&](unsigned at) {
    Value &whole = loaded[at / registerBytes];
    if (!whole) {
      const Value first = values.integer(at / registerBytes);
      const Value index = !place.extra         ? first
                          : at < registerBytes ? place.extra
                                               : place.extra + first;
      const Id pointer = module.emit(spv::OpAccessChain,
                                     module.pointerTo(place.storage, values.typeOf(registerType)),
                                     {place.pointer, values.integer(place.member).id, index.id});
      whole = values.wrap(registerType,
                          module.emit(spv::OpLoad, values.typeOf(registerType), {pointer}));
    }
    return whole;
  };
  const auto wordAt = [&](unsigned at) {
    if (place.kind == Kind::Registers)
      return registerAt(at)[at % registerBytes / 4];
    const Type *word = scalarType(Scalar::Uint);
    return values.wrap(word,
                       module.emit(spv::OpLoad, values.typeOf(word), {wordPointer(place, at)}));
  };
  const bool isFloats = context.options.isForOpenGl && place.kind == Kind::Registers;
  const bool isDouble = type->scalar == Scalar::Double && !isFloats;
  Value raw;
  if (place.kind == Kind::Registers && stride == 4) {
    raw = values.slice(registerAt(offset), offset % registerBytes / 4, type->numbers);
  } else {
    std::vector<Value> parts;
    for (unsigned i = 0, at = offset; i < type->numbers; ++i, at += stride)
      parts.push_back(!isDouble
                          ? wordAt(at)
                          : values.extended(GLSLstd450PackDouble2x32, scalarType(Scalar::Double),
                                            {values.join(vectorType(Scalar::Uint, 2),
                                                         {wordAt(at), wordAt(at + 4)})}));
    raw = values.join(withScalar(type, parts[0].type->scalar), parts);
  }
  const bool keepsBits = !isFloats && !isDouble && type->scalar != Scalar::Bool;
  return values.convert(keepsBits ? values.bitcast(raw, type->scalar) : raw, type);
}

Value Emitter::loadPacked(const Place &place) {
  const Type *type = place.type;
  if (type->numbers == 0)
    return values.constant(type, 0);
  if (type->is(Type::Kind::Matrix) && !place.packing.isRowMajor) {
    std::vector<Value> columns;
    columns.reserve(type->columns);
    for (unsigned column = 0; column < type->columns; ++column)
      columns.push_back(loadVector(place, vectorType(type->scalar, type->rows),
                                   place.offset + column * place.packing.columnStride(type),
                                   Packing::scalarBytes(type)));
    return values.build(type, [&](unsigned row) {
      return values.build(type->element, [&](unsigned column) { return columns[column][row]; });
    });
  }
  if (type->isAggregate() || type->is(Type::Kind::Matrix))
    return values.build(type, [&](unsigned i) { return loadPacked(partOf(place, i)); });
  return loadVector(place, type, place.offset,
                    place.stride ? place.stride : Packing::scalarBytes(type));
}

void Emitter::storePacked(const Place &place, const Value &value) {
  const Type *type = place.type;
  if (!type->is(Type::Kind::Scalar)) {
    for (unsigned i = 0; type->numbers > 0 && i < type->partCount(); ++i)
      storePacked(partOf(place, i), value[i]);
    return;
  }
  const Value words =
      type->scalar == Scalar::Double
          ? values.extended(GLSLstd450UnpackDouble2x32, vectorType(Scalar::Uint, 2), {value})
      : type->scalar == Scalar::Bool ? value.as(Scalar::Uint)
                                     : values.bitcast(value, Scalar::Uint);
  for (unsigned i = 0; i < words.type->numbers; ++i)
    module.emitVoid(spv::OpStore, {wordPointer(place, place.offset + 4 * i), words[i].id});
}

Value Emitter::count(const Value &buffer, bool goesUp, Location at) {
  Place counter = bufferPlace(buffer, scalarType(Scalar::Uint), values.integer(0), at);
  const Parameter &parameter = context.effect.parameters[buffer.objects[0].parameter];
  if (parameter.elements > 0)
    diagnostics.unsupported(at, "a counter in an array of buffers", "declare the buffers apart");
  const unsigned binding = context.uniforms->counterOf(buffer.objects[0].parameter);
  Id &variable = resources[{binding, wordsBlock(true)}];
  if (variable == 0) {
    variable = module.variable(spv::StorageClassUniform, wordsBlock(true));
    module.name(variable, parameter.name + "_counter");
    module.decorate(variable, spv::DecorationDescriptorSet, {0});
    module.decorate(variable, spv::DecorationBinding, {binding});
  }
  counter.pointer = variable;
  const Value old = values.wrap(
      counter.type, module.emit(spv::OpAtomicIAdd, values.typeOf(counter.type),
                                {wordPointer(counter, 0), values.word(spv::ScopeDevice).id,
                                 values.word(0).id, values.word(goesUp ? 1 : ~0U).id}));
  return goesUp ? old : old - 1;
}

Value Emitter::emitBufferMethod(const Expr &expression, std::vector<Value> &arguments) {
  using enum Method::Action;
  const Method &method = *expression.method;
  const Value &buffer = arguments[0];
  const Type *element = buffer.type->element;
  const double words = element ? Packing{false}.strideOf(element) / 4 : 1;
  const auto elementAt = [&](const Value &index) {
    return bufferPlace(buffer, element, index * words, expression.at);
  };
  if (method.action == Load)
    return load(elementAt(arguments[1]));
  if (method.action == Consume)
    return load(elementAt(count(buffer, false, expression.at)));
  if (method.action == LoadWords)
    return load(bufferPlace(buffer, expression.type, arguments[1] >> 2, expression.at));
  if (method.action == Increment || method.action == Decrement)
    return count(buffer, method.action == Increment, expression.at);
  if (method.action == Append) {
    store(elementAt(count(buffer, true, expression.at)), arguments[1], expression.at);
  } else if (method.action == StoreWords) {
    store(bufferPlace(buffer, arguments[2].type, arguments[1] >> 2, expression.at), arguments[2],
          expression.at);
  } else {
    const Type *word = scalarType(Scalar::Uint);
    const Id block = bufferPlace(buffer, word, values.integer(0), expression.at).pointer;
    const Value length =
        values.wrap(word, module.emit(spv::OpArrayLength, values.typeOf(word), {block, 0}));
    storeMeasures(expression, {element ? length / words : length * 4, length.like(words * 4)});
  }
  return values.wrap(voidType(), 0);
}

} // namespace heddle::hlsl
