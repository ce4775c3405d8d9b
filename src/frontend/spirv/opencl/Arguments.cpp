// What clGetKernelArgInfo tells, and clSetKernelArg needs to know.

#include "frontend/spirv/opencl/KernelEnvironment.h"

#include <llvm/ADT/StringMap.h>

using namespace llvm;

namespace heddle::spirv {
namespace {

using Kind = opencl::Argument::Kind;
using Attribute = spv::FunctionParameterAttribute;

/// A note ends in a list with a comma after each argument's entry, and a template may have its own.
SmallVector<StringRef> entriesOf(StringRef list) {
  SmallVector<StringRef> entries;
  int depth = 0;
  std::size_t start = 0;
  for (auto [index, character] : enumerate(list)) {
    depth += character == '<' ? 1 : character == '>' ? -1 : 0;
    if (character == ',' && depth == 0)
      entries.push_back(list.slice(std::exchange(start, index + 1), index));
  }
  return entries;
}

std::string nameOfImage(const Type &type, const Binary &binary) {
  const bool isBuffer = spv::Dim{binary.find(type.id)->word(1)} == spv::Dim::Buffer;
  return fmt::format("image{}d{}{}{}_t", dimensionsOf(type.image.geometry),
                     isBuffer ? "_buffer" : "", isLayered(type.image.geometry) ? "_array" : "",
                     type.image.isDepth ? "_depth" : "");
}

/// SPIR-V's integers have no sign, so they are named as the signed ones. Empty if it has no name.
std::string nameOf(const Type &type, const Translator &translator) {
  switch (type.scalar().kind) {
  case Op::OpTypeInt:
  case Op::OpTypeFloat:
    return nameInOpenClC(type, true);
  case Op::OpTypeVoid:
    return "void";
  case Op::OpTypeBool:
    return "bool";
  case Op::OpTypeImage:
    return nameOfImage(type, translator.binary);
  case Op::OpTypeSampler:
    return "sampler_t";
  case Op::OpTypeQueue:
    return "queue_t";
  case Op::OpTypeOpaque:
    return translator.binary.find(type.id)->string(0);
  default:
    break;
  }
  StringRef name = translator.source.nameOf(type.id);
  if (name.consume_front("struct."))
    return "struct " + name.str();
  return name.consume_front("union.") ? "union " + name.str() : name.str();
}

Kind kindOf(const Type &type, const Instruction &parameter) {
  switch (type.kind) {
  case Op::OpTypeImage:
    return Kind::Image;
  case Op::OpTypeSampler:
    return Kind::Sampler;
  case Op::OpTypePipe:
    return Kind::Pipe;
  case Op::OpTypeQueue:
    return Kind::Queue;
  case Op::OpTypePointer:
    if (type.storage == spv::StorageClass::CrossWorkgroup)
      return Kind::Global;
    if (type.storage == spv::StorageClass::UniformConstant)
      return Kind::Constant;
    if (type.storage == spv::StorageClass::Workgroup)
      return Kind::Local;
    break;
  default:
    if (is_contained({Op::OpTypeInt, Op::OpTypeFloat, Op::OpTypeStruct}, type.scalar().kind))
      return Kind::Value;
  }
  parameter.invalid("a kernel cannot take an argument of the type %{}", type.id);
}

opencl::Argument describe(Translator &translator, const Instruction &parameter) {
  const Binary &binary = translator.binary;
  const Id id = parameter.result;
  const Type &type = translator.type(parameter.type, parameter);
  opencl::Argument argument{.name = translator.source.nameOf(id).str()};
  if (binary.hasAttribute(id, Attribute::ByVal)) {
    if (type.storage != spv::StorageClass::Function)
      parameter.invalid("it is ByVal, and its storage class is not Function");
    argument.typeName = nameOf(translator.type(type.pointee, parameter), translator);
    return argument;
  }

  argument.kind = kindOf(type, parameter);
  argument.geometry = type.image.geometry;
  if (argument.kind == Kind::Image || argument.kind == Kind::Pipe) {
    using enum opencl::Argument::Access;
    argument.access = std::array{Read, Write, ReadWrite}[static_cast<unsigned>(type.access)];
  }
  if (type.kind != Op::OpTypePointer) {
    argument.typeName = argument.kind == Kind::Pipe ? "" : nameOf(type, translator);
    return argument;
  }
  const std::string pointee = nameOf(translator.type(type.pointee, parameter), translator);
  argument.typeName = (pointee.empty() ? "void" : pointee) + "*";
  argument.isConst = argument.kind == Kind::Constant || binary.hasAttribute(id, Attribute::NoWrite);
  argument.isRestrict =
      binary.hasAttribute(id, Attribute::NoAlias) || binary.decoration(id, Decoration::Restrict);
  argument.isVolatile = binary.decoration(id, Decoration::Volatile) != nullptr;
  return argument;
}

} // namespace

StringMap<std::string> argumentNotesOf(const Binary &binary) {
  StringMap<std::string> notes;
  for (const Instruction *string : binary.all(Op::OpString))
    if (const std::string text = string->string(0); text.starts_with("kernel_arg_type")) {
      const StringRef list = StringRef(text).split('.').second.split('.').second;
      notes[StringRef(text).drop_back(list.size()).rtrim('.')] = list;
    }
  return notes;
}

void describeArguments(Translator &translator, const Translator::Symbol &function,
                       const StringMap<std::string> &notes, opencl::Kernel &kernel) {
  for (const Id parameter : function.parameters)
    kernel.arguments.push_back(describe(translator, *translator.binary.find(parameter)));
  kernel.hasArgumentNames =
      none_of(kernel.arguments, [](const opencl::Argument &one) { return one.name.empty(); });

  const std::string types = notes.lookup("kernel_arg_type." + kernel.name);
  for (auto [argument, type] : zip(kernel.arguments, entriesOf(types)))
    argument.typeName = type;
  const std::string qualifiers = notes.lookup("kernel_arg_type_qual." + kernel.name);
  for (auto [argument, words] : zip(kernel.arguments, entriesOf(qualifiers))) {
    argument.isConst = words.contains("const");
    argument.isRestrict = words.contains("restrict");
    argument.isVolatile = words.contains("volatile");
  }
}

} // namespace heddle::spirv
