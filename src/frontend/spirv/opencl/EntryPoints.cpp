// Entry points and their execution modes.

#include "frontend/spirv/Limits.h"
#include "frontend/spirv/opencl/KernelEnvironment.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace heddle::spirv {
namespace {

using spv::ExecutionMode;

/// What the execution modes say of one function.
struct Modes {
  std::array<std::uint32_t, 3> requiredGroupSize{};
  std::array<std::uint32_t, 3> groupSizeHint{};
  std::uint32_t subGroupSize = 0;
  bool initializes = false;
  bool finalizes = false;
};

std::uint32_t extentOf(Translator &translator, const Instruction &mode, std::size_t index) {
  const bool isId = is_contained({ExecutionMode::LocalSizeId, ExecutionMode::LocalSizeHintId},
                                 ExecutionMode{mode.word(1)});
  const std::uint32_t word = mode.word(2 + index);
  const std::uint64_t extent = isId ? translator.integerConstant(word, mode) : word;
  if (extent == 0 || !isUInt<32>(extent))
    mode.invalid("it has a size of {}", extent);
  return extent;
}

void readMode(Translator &translator, const Instruction &mode, Modes &modes) {
  const auto extent = [&](std::size_t index) { return extentOf(translator, mode, index); };
  switch (ExecutionMode{mode.word(1)}) {
  case ExecutionMode::LocalSize:
  case ExecutionMode::LocalSizeId:
    modes.requiredGroupSize = {extent(0), extent(1), extent(2)};
    break;
  case ExecutionMode::LocalSizeHint:
  case ExecutionMode::LocalSizeHintId:
    modes.groupSizeHint = {extent(0), extent(1), extent(2)};
    break;
  case ExecutionMode::SubgroupSize:
    modes.subGroupSize = extent(0);
    break;
  case ExecutionMode::Initializer:
    modes.initializes = true;
    break;
  case ExecutionMode::Finalizer:
    modes.finalizes = true;
    break;
  case ExecutionMode::ContractionOff:
  case ExecutionMode::VecTypeHint:
    break;
  default:
    mode.unsupported("the execution mode " + spell(Enumeration::ExecutionMode, mode.word(1)));
  }
}

DenseMap<const Function *, Modes> readModes(Translator &translator) {
  DenseMap<const Function *, Modes> modes;
  for (const Instruction &mode : translator.binary.instructions())
    if (mode.opcode == Op::OpExecutionMode || mode.opcode == Op::OpExecutionModeId)
      readMode(translator, mode, modes[&translator.function(mode.word(0), mode)]);
  return modes;
}

/// Whether the function can be the kernel itself.
bool canServe(const Translator &translator, const Translator::Symbol &symbol, StringRef name) {
  const auto &function = cast<Function>(*symbol.object);
  const Instruction *linkage =
      translator.binary.decoration(symbol.definition->result, Decoration::LinkageAttributes);
  return !function.hasName() && (!linkage || linkage->string(Binary::firstExtra) == name) &&
         none_of(function.getFunctionType()->params(), IsaPred<StructType, ArrayType>);
}

/// A function that calls this one, and takes its structures as `byval` pointers.
Function &wrap(Translator &translator, const Translator::Symbol &symbol) {
  auto &callee = cast<Function>(*symbol.object);
  IRBuilder<> builder(callee.getContext());
  SmallVector<llvm::Type *> types;
  for (llvm::Type *type : callee.getFunctionType()->params())
    types.push_back(type->isAggregateType() ? builder.getPtrTy() : type);
  Function &wrapper = translator.createWrapper(*symbol.definition, types, builder);
  wrapper.setAttributes(callee.getAttributes());

  SmallVector<Value *> arguments;
  for (auto [outer, inner] : zip_equal(wrapper.args(), callee.args())) {
    llvm::Type *type = inner.getType();
    if (type->isAggregateType())
      outer.addAttrs(AttrBuilder(callee.getContext())
                         .addByValAttr(type)
                         .addAlignmentAttr(callee.getDataLayout().getABITypeAlign(type)));
    arguments.push_back(type->isAggregateType() ? builder.CreateLoad(type, &outer)
                                                : static_cast<Value *>(&outer));
  }
  builder.CreateCall(&callee, arguments)->setAttributes(callee.getAttributes());
  return wrapper;
}

opencl::Kernel defineKernel(Translator &translator, const Instruction &entry,
                            const Translator::Symbol &symbol) {
  const std::string name = entry.string(2);
  if (name.empty() || isReserved(name))
    entry.invalid("a kernel cannot be named '{}'", name);
  if (translator.code.getNamedValue(name))
    entry.invalid("there are two entry points named '{}'", name);
  GlobalObject &function =
      canServe(translator, symbol, name) ? *symbol.object : wrap(translator, symbol);
  function.setLinkage(GlobalValue::ExternalLinkage);
  function.setName(name);
  return {.name = name};
}

} // namespace

std::vector<opencl::Kernel> readEntryPoints(Translator &translator) {
  const Binary &binary = translator.binary;
  const DenseMap<const Function *, Modes> allModes = readModes(translator);
  const StringMap<std::string> notes = argumentNotesOf(binary);
  DenseSet<const Instruction *> blocks;
  for (const Instruction &instruction : binary.instructions())
    if (const std::optional<Id> invoked = invokedBy(instruction))
      blocks.insert(binary.find(*invoked));

  std::vector<opencl::Kernel> kernels;
  for (auto [number, entry] : enumerate(binary.all(Op::OpEntryPoint))) {
    entry->limit(number + 1, maxEntryPoints, "entry points");
    if (spv::ExecutionModel{entry->word(0)} != spv::ExecutionModel::Kernel)
      entry->unsupported("the execution model " +
                             spell(Enumeration::ExecutionModel, entry->word(0)),
                         "only OpenCL's kernels are read");
    Function &function = translator.function(entry->word(1), *entry);
    if (function.isDeclaration() || !function.getReturnType()->isVoidTy())
      entry->invalid("its function has a result, or no body");
    const Translator::Symbol &symbol = translator.symbolOf(*binary.find(entry->word(1)));
    const Modes modes = allModes.lookup(&function);
    if ((modes.initializes || modes.finalizes) && !function.arg_empty())
      entry->invalid("an initialiser or a finaliser has no parameters");
    if (modes.initializes)
      appendToGlobalCtors(translator.code, &function, 0);
    if (modes.finalizes)
      appendToGlobalDtors(translator.code, &function, 0);
    // Producers make entry points of blocks too, which only the device can launch.
    if (modes.initializes || modes.finalizes || blocks.contains(symbol.definition) ||
        StringRef(entry->string(2)).contains("_block_invoke"))
      continue;

    opencl::Kernel &kernel = kernels.emplace_back(defineKernel(translator, *entry, symbol));
    kernel.requiredGroupSize = modes.requiredGroupSize;
    kernel.groupSizeHint = modes.groupSizeHint;
    kernel.requiredSubGroupSize = modes.subGroupSize;
    describeArguments(translator, symbol, notes, kernel);
  }
  return kernels;
}

} // namespace heddle::spirv
