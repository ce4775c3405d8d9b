// The section of types, constants and variables. Each is written when it is first used.

#include "compiler/spirv/Writer.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using Section = Assembler::Section;

Operands literalOf(const APInt &bits) {
  const std::uint64_t value = bits.getZExtValue();
  return bits.getBitWidth() > 32 ? Operands(Lo_32(value), Hi_32(value)) : Operands(Lo_32(value));
}

bool holdsAddress(const Constant &constant) {
  return isa<GlobalValue, ConstantExpr>(constant) ||
         any_of(constant.operand_values(),
                [](const Value *part) { return holdsAddress(*cast<Constant>(part)); });
}

std::string textOf(const Type &type) {
  std::string text;
  raw_string_ostream(text) << type;
  return text;
}

} // namespace

spv::StorageClass storageOf(unsigned space) {
  using enum spv::StorageClass;
  constexpr std::array classes{Function, CrossWorkgroup, UniformConstant, Workgroup, Generic};
  return classes.at(space);
}

Writer::Writer(const llvm::Module &code, bool withLines)
    : code(code), types(code.getContext()), withLines(withLines) {}

void Writer::refuse(const Twine &feature) const {
  unsupported(("SPIR-V for " + feature).str(), "do without it, or use --target host",
              present ? placeOf(*present) : SourcePlace());
}

Id Writer::typeOf(Type *type, Type *pointee) {
  if (!type->isPointerTy())
    pointee = nullptr;
  else if (!pointee)
    pointee = types.getInt8Ty();
  Id id = typeIds.lookup({type, pointee});
  if (id == 0) {
    id = writeType(type, pointee);
    typeIds[{type, pointee}] = id;
  }
  return id;
}

Id Writer::writeType(Type *type, Type *pointee) {
  switch (type->getTypeID()) {
  case Type::VoidTyID:
    return assembler.type(Op::OpTypeVoid);
  case Type::IntegerTyID:
    if (type->isIntegerTy(1))
      return assembler.type(Op::OpTypeBool);
    if (type->isIntegerTy(8))
      assembler.require(Capability::Int8);
    else if (type->isIntegerTy(16))
      assembler.require(Capability::Int16);
    else if (type->isIntegerTy(64))
      assembler.require(Capability::Int64);
    else if (!type->isIntegerTy(32))
      refuse("an integer of " + Twine(type->getIntegerBitWidth()) + " bits");
    return assembler.type(Op::OpTypeInt, {type->getIntegerBitWidth(), 0});
  case Type::HalfTyID:
    assembler.require(Capability::Float16Buffer);
    return assembler.type(Op::OpTypeFloat, 16);
  case Type::FloatTyID:
    return assembler.type(Op::OpTypeFloat, 32);
  case Type::DoubleTyID:
    assembler.require(Capability::Float64);
    return assembler.type(Op::OpTypeFloat, 64);
  case Type::FixedVectorTyID:
    if (!is_contained({2U, 3U, 4U, 8U, 16U}, widthOf(type)))
      refuse("a vector of " + Twine(widthOf(type)) + " elements");
    if (widthOf(type) > 4)
      assembler.require(Capability::Vector16);
    return assembler.type(Op::OpTypeVector, {typeOf(type->getScalarType()), widthOf(type)});
  case Type::ArrayTyID:
    // No array may be empty. Addresses in such a one are worked out in bytes.
    if (type->getArrayNumElements() == 0)
      return assembler.type(Op::OpTypeStruct);
    return assembler.type(Op::OpTypeArray,
                          {typeOf(type->getArrayElementType()),
                           number(types.getInt64Ty(), type->getArrayNumElements())});
  case Type::StructTyID:
    return writeStructure(*cast<StructType>(type));
  case Type::PointerTyID:
    if (type->getPointerAddressSpace() > Generic)
      refuse("the address space " + Twine(type->getPointerAddressSpace()));
    if (type->getPointerAddressSpace() == Generic)
      assembler.require(Capability::GenericPointer);
    return assembler.type(Op::OpTypePointer,
                          {storageOf(type->getPointerAddressSpace()), typeOf(pointee)});
  case Type::TargetExtTyID:
    return writeOpaqueType(*cast<TargetExtType>(type));
  default:
    refuse("the type " + textOf(*type));
  }
}

Id Writer::writeStructure(StructType &type) {
  if (type.isOpaque())
    return assembler.type(Op::OpTypeOpaque, type.getName());
  const Id id = assembler.newId();
  Operands operands = id;
  for (Type *member : type.elements())
    operands.add(typeOf(member));
  assembler.add(Section::Globals, Op::OpTypeStruct, operands);
  if (type.hasName())
    assembler.name(id, type.getName());
  if (type.isPacked())
    assembler.decorate(id, Decoration::CPacked);
  return id;
}

Id Writer::writeOpaqueType(TargetExtType &type) {
  struct Row {
    StringLiteral name;
    Op op;
    Capability capability;
  };
  static constexpr Row rows[] = {
      {"spirv.Image", Op::OpTypeImage, Capability::ImageBasic},
      {"spirv.Sampler", Op::OpTypeSampler, Capability::ImageBasic},
      {"spirv.Event", Op::OpTypeEvent, Capability::Kernel},
      {"spirv.DeviceEvent", Op::OpTypeDeviceEvent, Capability::DeviceEnqueue},
      {"spirv.Queue", Op::OpTypeQueue, Capability::DeviceEnqueue},
      {"spirv.Pipe", Op::OpTypePipe, Capability::Pipes},
      {"spirv.ReserveId", Op::OpTypeReserveId, Capability::Pipes},
  };
  if (type.getName() == "spirv.SampledImage")
    return assembler.type(Op::OpTypeSampledImage, typeOf(type.getTypeParameter(0)));
  const Row *row = find_if(rows, [&](const Row &each) { return each.name == type.getName(); });
  if (row == std::end(rows))
    refuse("the type " + textOf(type));
  assembler.require(row->capability);

  // The type's parameters are the instruction's operands.
  Operands operands;
  for (Type *parameter : type.type_params())
    operands.add(typeOf(parameter));
  for (const unsigned parameter : type.int_params())
    operands.add(parameter);
  if (row->op == Op::OpTypeImage) {
    const auto dimensions = static_cast<spv::Dim>(type.int_params().front());
    if (dimensions == spv::Dim::Dim1D)
      assembler.require(Capability::Sampled1D);
    if (dimensions == spv::Dim::Buffer)
      assembler.require(Capability::SampledBuffer);
    if (spv::AccessQualifier{type.int_params().back()} == spv::AccessQualifier::ReadWrite)
      assembler.require(Capability::ImageReadWrite);
  }
  return assembler.type(row->op, operands);
}

Object Writer::objectOf(const Value *value) {
  if (const auto found = objects.find(value); found != objects.end())
    return found->second;
  // In a function it is an instruction, which need not dominate the next use.
  if (const auto *expression = dyn_cast<ConstantExpr>(value))
    return writeOperator(*cast<Operator>(expression));
  const SaveAndRestore outside(body, static_cast<Words *>(nullptr));
  const Object object = writeConstant(*cast<Constant>(value));
  objects[value] = object;
  return object;
}

Object Writer::number(Type *type, std::int64_t value) {
  return objectOf(ConstantInt::get(type, APInt(64, value).trunc(type->getScalarSizeInBits())));
}

Object Writer::writeConstant(const Constant &constant) {
  Type *type = constant.getType();
  const auto as = [&](Op op, const Operands &operands = {}) {
    return Object{assembler.constant(op, typeOf(type), operands), type, types.getInt8Ty()};
  };
  if (const auto *variable = dyn_cast<GlobalVariable>(&constant))
    return writeVariable(*variable);
  if (const auto *function = dyn_cast<Function>(&constant)) {
    // A block's literal names its function, but calls and enqueues do not look there.
    if (!function->getName().contains("_block_invoke"))
      refuse("the address of the function '" + demangle(function->getName()) + "'");
    return as(Op::OpConstantNull);
  }
  if (isa<UndefValue>(constant))
    return as(Op::OpUndef);
  if (type->getScalarType()->isHalfTy())
    assembler.require(Capability::Float16);
  if (type->isIntegerTy(1))
    return as(constant.isNullValue() ? Op::OpConstantFalse : Op::OpConstantTrue);
  if (type->isIntegerTy() || type->isFloatingPointTy()) {
    std::ignore = typeOf(type); // It refuses those that no literal holds.
    const auto *real = dyn_cast<ConstantFP>(&constant);
    return as(Op::OpConstant,
              literalOf(real ? real->getValue().bitcastToAPInt() : constant.getUniqueInteger()));
  }
  return constant.isNullValue() ? as(Op::OpConstantNull) : writeComposite(constant);
}

Object Writer::writeComposite(const Constant &constant) {
  Operands parts;
  for (unsigned index = 0; const Constant *part = constant.getAggregateElement(index); ++index) {
    Object object = stored(part);
    // A variable is no constant, but an address that is worked out from it is.
    if (isa<GlobalVariable>(part) && object.id == objectOf(part).id)
      object = emit(Op::OpInBoundsPtrAccessChain, object.type, {object, word(0)});
    parts.add(object);
  }
  const Op op = holdsAddress(constant) ? Op::OpSpecConstantComposite : Op::OpConstantComposite;
  return {assembler.constant(op, typeOf(constant.getType()), parts), constant.getType()};
}

Object Writer::writeVariable(const GlobalVariable &variable) {
  const unsigned space = variable.getAddressSpace();
  const std::string name = demangle(variable.getName());
  if (space != Global && space != UniformConstant && space != Local)
    refuse("'" + name + "', a static variable in private memory");
  if (!openVariables.insert(&variable).second)
    refuse("'" + name + "', whose first value leads to its own address");
  Operands initializer;
  if (variable.hasInitializer() && space != Local) {
    const Constant *first = variable.getInitializer();
    initializer.add(
        stored(isa<UndefValue>(first) ? Constant::getNullValue(first->getType()) : first));
  }
  openVariables.erase(&variable);

  const Id type = typeOf(variable.getType(), variable.getValueType());
  const Id id = variables.emplace_back(assembler.newId());
  assembler.add(Section::Globals, Op::OpVariable, {type, id, storageOf(space), initializer});
  assembler.name(id, variable.getName());
  if (variable.isConstant())
    assembler.decorate(id, Decoration::Constant);
  if (const MaybeAlign alignment = variable.getAlign())
    assembler.decorate(id, Decoration::Alignment, Lo_32(alignment->value()));
  writeLinkage(id, variable);
  return {id, variable.getType(), variable.getValueType()};
}

void Writer::writeLinkage(Id id, const GlobalValue &symbol) {
  if (symbol.hasLocalLinkage())
    return;
  assembler.require(Capability::Linkage);
  assembler.decorate(id, Decoration::LinkageAttributes,
                     {symbol.getName(), symbol.isDeclaration() ? spv::LinkageType::Import
                                                               : spv::LinkageType::Export});
}

Object Writer::input(spv::BuiltIn builtIn, Type *type) {
  Id &id = inputs[builtIn];
  if (id == 0) {
    const Id pointer = assembler.type(Op::OpTypePointer, {spv::StorageClass::Input, typeOf(type)});
    id = assembler.newId();
    assembler.add(Section::Globals, Op::OpVariable, {pointer, id, spv::StorageClass::Input});
    assembler.decorate(id, Decoration::BuiltIn, builtIn);
    assembler.decorate(id, Decoration::Constant);
  }
  return emit(Op::OpLoad, type, id);
}

Operands Writer::interface() const {
  Operands ids;
  for (const auto &[builtIn, id] : inputs)
    ids.add(id);
  if (assembler.version() >= 4)
    for (const Id id : variables)
      ids.add(id);
  return ids;
}

} // namespace heddle::spirv::out
