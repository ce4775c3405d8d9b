// What a module imports and exports, and what follows from others being able to call it.

#include "frontend/spirv/opencl/KernelEnvironment.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace heddle::spirv {
namespace {

void link(Translator &translator, Translator::Symbol &symbol, const Instruction &linkage) {
  const Instruction &definition = *symbol.definition;
  GlobalObject &object = *symbol.object;
  const std::string name = linkage.string(Binary::firstExtra);
  const spv::LinkageType type{linkage.word(Binary::firstExtra + name.size() / 4 + 1)};
  if (name.empty() || isReserved(name))
    definition.invalid("it cannot be linked as '{}'", name);

  auto *variable = dyn_cast<GlobalVariable>(&object);
  const bool isImport = type == spv::LinkageType::Import;
  if (isImport ? (variable ? definition.operands.size() > 1 : !object.isDeclaration())
               : object.isDeclaration())
    definition.invalid("it is {}",
                       isImport ? "imported, and defined" : "exported, and has no body");
  if (!isImport && type != spv::LinkageType::Export && type != spv::LinkageType::LinkOnceODR)
    linkage.invalid("{} is not a type of linkage", static_cast<unsigned>(type));
  // A kernel has its name already, and the memory of a work-group is no other module's.
  if (object.hasName() || (object.getAddressSpace() == space::shared && !isImport))
    return;
  if (object.getAddressSpace() == space::shared)
    definition.unsupported("an imported variable of a work-group");

  if (GlobalValue *other = translator.code.getNamedValue(name)) {
    // Khronos's translator exports a kernel's function, and gives that name to an entry point too.
    if (other->getValueType() != object.getValueType() || other->getType() != object.getType() ||
        other->isDeclaration() != isImport)
      definition.invalid("the name '{}' stands for two things", name);
    if (isImport) {
      object.replaceAllUsesWith(other);
      std::exchange(symbol.object, nullptr)->eraseFromParent();
    }
    return;
  }
  if (variable && isImport)
    variable->setInitializer(nullptr);
  // Producers export their own versions of LLVM's intrinsics from every module that needs them.
  const bool mayRepeat = type == spv::LinkageType::LinkOnceODR || name.starts_with("spirv.llvm_");
  object.setLinkage(mayRepeat && !isImport ? GlobalValue::WeakODRLinkage
                                           : GlobalValue::ExternalLinkage);
  object.setName(name);
}

} // namespace

void linkSymbols(Translator &translator) {
  for (Translator::Symbol &symbol : translator.symbols) {
    const Instruction &definition = *symbol.definition;
    if (const Instruction *linkage =
            translator.binary.decoration(definition.result, Decoration::LinkageAttributes);
        linkage && !symbol.isImplied)
      link(translator, symbol, *linkage);
    else if (symbol.object->isDeclaration())
      definition.invalid("it has no body, and is not imported");
  }
}

void limitContraction(Translator &translator) {
  SetVector<Function *> exact;
  DenseSet<const Function *> entries;
  for (const Instruction *entry : translator.binary.all(Op::OpEntryPoint))
    entries.insert(&translator.function(entry->word(1), *entry));
  for (const Instruction *mode : translator.binary.all(Op::OpExecutionMode))
    if (spv::ExecutionMode{mode->word(1)} == spv::ExecutionMode::ContractionOff)
      if (GlobalObject *object = translator.symbolOf(*translator.binary.find(mode->word(0))).object)
        exact.insert(cast<Function>(object));
  // Another module's entry point may reach these.
  for (const Translator::Symbol &symbol : translator.symbols)
    if (auto *function = dyn_cast_or_null<Function>(symbol.object);
        function && !function->hasLocalLinkage() && !entries.contains(function))
      exact.insert(function);

  for (std::size_t next = 0; next < exact.size(); ++next)
    for (llvm::Instruction &instruction : instructions(exact[next])) {
      if (isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction))
        instruction.setHasAllowContract(false);
      for (Value *operand : instruction.operand_values())
        if (auto *reached = dyn_cast<Function>(operand))
          exact.insert(reached);
    }
}

} // namespace heddle::spirv
