// What SPIR-V says of a kernel besides its code.

#include "compiler/spirv/Writer.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using Section = Assembler::Section;
using spv::ExecutionMode;

StringRef textAt(const MDNode &list, unsigned index) {
  return cast<MDString>(list.getOperand(index))->getString();
}

Operands numbersOf(const MDNode &list) {
  Operands numbers;
  for (const MDOperand &operand : list.operands())
    numbers.add(Lo_32(mdconst::extract<ConstantInt>(operand)->getZExtValue()));
  return numbers;
}

std::uint32_t hintOf(Type *type) {
  const Type *element = type->getScalarType();
  const unsigned size = Log2_32(element->getScalarSizeInBits() / 8);
  constexpr unsigned firstReal = 3;
  return (element->isIntegerTy() ? size : firstReal + size) |
         (type->isVectorTy() ? widthOf(type) << 16 : 0);
}

/// clang has already marked the products that may fuse, so a reader must fuse no others.
bool forbidsContraction(const llvm::Module &code) {
  return any_of(code, [](const Function &function) {
    return any_of(instructions(function), [](const Instruction &instruction) {
      return instruction.getOpcode() == Instruction::FMul && !instruction.hasAllowContract();
    });
  });
}

/// SPIR-V's types have no names and no signs. By custom they travel in strings of this form.
void writeArgumentTexts(Assembler &assembler, const Function &kernel, StringRef kind) {
  const MDNode *list = kernel.getMetadata(kind);
  if (!list || list->getNumOperands() == 0)
    return;
  std::string text = (kind + "." + kernel.getName() + ".").str();
  for (const unsigned index : seq(list->getNumOperands()))
    text += textAt(*list, index).str() + ',';
  assembler.string(text);
}

} // namespace

Type *declaredPointee(const Argument &parameter) {
  const MDNode *list = parameter.getParent()->getMetadata("kernel_arg_base_type");
  StringRef name = list ? textAt(*list, parameter.getArgNo()) : "";
  if (!name.consume_back("*") || name.contains('*'))
    return nullptr;
  LLVMContext &context = parameter.getContext();
  name.consume_front("struct ");
  if (StructType *type = StructType::getTypeByName(context, ("struct." + name).str()))
    return type->isOpaque() ? nullptr : type;

  const auto [scalar, suffix] = name.split(" __attribute__((ext_vector_type(");
  Type *element = StringSwitch<Type *>(scalar.starts_with("u") ? scalar.drop_front() : scalar)
                      .Case("char", Type::getInt8Ty(context))
                      .Case("short", Type::getInt16Ty(context))
                      .Case("int", Type::getInt32Ty(context))
                      .Case("long", Type::getInt64Ty(context))
                      .Case("half", Type::getHalfTy(context))
                      .Case("float", Type::getFloatTy(context))
                      .Case("double", Type::getDoubleTy(context))
                      .Default(nullptr);
  unsigned width = 0;
  if (!element || suffix.take_while(isDigit).getAsInteger(10, width))
    return element;
  return FixedVectorType::get(element, width);
}

void writeEntryPoint(Writer &writer, const Function &kernel) {
  Assembler &assembler = writer.assembler;
  const Id id = writer.idOf(kernel);
  assembler.add(Section::EntryPoints, Op::OpEntryPoint,
                {spv::ExecutionModel::Kernel, id, kernel.getName(), writer.interface()});
  const auto addMode = [&](ExecutionMode mode, const Operands &operands = {}) {
    assembler.add(Section::ExecutionModes, Op::OpExecutionMode, {id, mode, operands});
  };

  if (forbidsContraction(writer.code))
    addMode(ExecutionMode::ContractionOff);
  if (const MDNode *size = kernel.getMetadata("reqd_work_group_size"))
    addMode(ExecutionMode::LocalSize, numbersOf(*size));
  if (const MDNode *size = kernel.getMetadata("work_group_size_hint"))
    addMode(ExecutionMode::LocalSizeHint, numbersOf(*size));
  if (const MDNode *hint = kernel.getMetadata("vec_type_hint"))
    addMode(ExecutionMode::VecTypeHint,
            hintOf(cast<ValueAsMetadata>(hint->getOperand(0))->getType()));
  if (const MDNode *size = kernel.getMetadata("intel_reqd_sub_group_size")) {
    assembler.requireVersion(1);
    assembler.require(Capability::SubgroupDispatch);
    addMode(ExecutionMode::SubgroupSize, numbersOf(*size));
  }
  if (const Attribute role = kernel.getFnAttribute(roleAttribute); role.isValid()) {
    assembler.requireVersion(1);
    addMode(role.getValueAsString() == "Initializer" ? ExecutionMode::Initializer
                                                     : ExecutionMode::Finalizer);
  }
  writeArgumentTexts(assembler, kernel, "kernel_arg_type");
  writeArgumentTexts(assembler, kernel, "kernel_arg_type_qual");
}

} // namespace heddle::spirv::out
