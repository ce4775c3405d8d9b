// The code is not optimised, which is left to the driver that knows its device. LLVM's passes would
// also make types that SPIR-V lacks, such as i24.

#include "compiler/spirv/Prepare.h"

#include "compiler/spirv/Writer.h"
#include "frontend/opencl/Linking.h"
#include "kernel/Constructors.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace heddle::spirv::out {
namespace {

bool isBlock(const Function &function) {
  return function.getName().starts_with("__") && function.getName().contains("_block_invoke");
}

void dropUnused(llvm::Module &code) {
  for (bool changed = true; std::exchange(changed, false);)
    for (GlobalValue *symbol : to_vector(make_pointer_range(code.global_values()))) {
      symbol->removeDeadConstantUsers();
      if (symbol->use_empty() && (symbol->isDeclaration() || symbol->hasLocalLinkage())) {
        symbol->eraseFromParent();
        changed = true;
      }
    }
}

/// SPIR-V has only imports and exports, so each module keeps its own copy of an inline function.
void settleLinkage(llvm::Module &code) {
  for (GlobalAlias &alias : make_early_inc_range(code.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalObject &symbol : code.global_objects()) {
    const auto *variable = dyn_cast<GlobalVariable>(&symbol);
    if (symbol.isDiscardableIfUnused() && (!variable || variable->isConstant()))
      symbol.setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function &function : code)
    if (function.hasLocalLinkage() || isBlock(function)) {
      function.setCallingConv(CallingConv::SPIR_FUNC);
      function.setLinkage(GlobalValue::InternalLinkage);
    }
}

void addKernel(llvm::Module &code, StringRef role, ArrayRef<Function *> steps) {
  if (steps.empty())
    return;
  IRBuilder<> builder(code.getContext());
  // The name is its module's own, so that modules can be linked.
  const std::string name =
      fmt::format("__heddle_{}_{:x}", role.lower(), xxh3_64bits(code.getSourceFileName()));
  Function *kernel = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::ExternalLinkage, name, code);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  kernel->addFnAttr(roleAttribute, role);
  builder.SetInsertPoint(BasicBlock::Create(code.getContext(), "", kernel));
  for (Function *step : steps)
    builder.CreateCall(step);
  builder.CreateRetVoid();
}

/// C++ constructs and destroys the program's variables, and SPIR-V has kernels for that.
void addVariableKernels(llvm::Module &code) {
  SmallVector<Function *> destructors = functionsListedIn(code, "llvm.global_dtors");
  for (Function &function : code)
    if (function.getName().starts_with("__cxx_global_var_init"))
      for (Instruction &instruction : make_early_inc_range(instructions(function)))
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && call->getCalledOperand()->getName() == "atexit") {
          destructors.push_back(cast<Function>(call->getArgOperand(0)->stripPointerCasts()));
          call->eraseFromParent();
        }
  std::ranges::reverse(destructors);
  addKernel(code, "Initializer", functionsListedIn(code, "llvm.global_ctors"));
  addKernel(code, "Finalizer", destructors);
  for (GlobalVariable &variable : make_early_inc_range(code.globals()))
    if (variable.getName().starts_with("llvm."))
      variable.eraseFromParent();
}

/// One instruction holds fewer than 65,536 parts. So a longer array becomes a structure of pieces,
/// which lies in memory as it does.
Constant *inPieces(Constant &whole) {
  constexpr std::size_t mostParts = 1 << 15;
  if (!isa<ConstantArray, ConstantDataArray, ConstantStruct>(whole))
    return &whole;
  std::vector<Constant *> parts;
  bool hasChanged = false;
  for (unsigned index = 0; Constant *part = whole.getAggregateElement(index); ++index)
    hasChanged |= parts.emplace_back(inPieces(*part)) != part;
  const auto *structure = dyn_cast<StructType>(whole.getType());
  if (hasChanged)
    return ConstantStruct::getAnon(parts, structure && structure->isPacked());
  if (structure || parts.size() <= mostParts)
    return &whole;

  std::vector<Constant *> pieces;
  for (ArrayRef<Constant *> rest = parts; !rest.empty();) {
    const ArrayRef<Constant *> piece = rest.take_front(mostParts);
    pieces.push_back(ConstantArray::get(ArrayType::get(piece[0]->getType(), piece.size()), piece));
    rest = rest.drop_front(piece.size());
  }
  return ConstantStruct::getAnon(pieces);
}

/// A driver sees through a copy from a constant, where it would have to unroll a loop.
bool fillFromConstant(MemSetInst &fill) {
  constexpr std::uint64_t mostBytes = 4096;
  const auto *size = dyn_cast<ConstantInt>(fill.getLength());
  const auto *byte = dyn_cast<ConstantInt>(fill.getValue());
  if (!size || !byte || size->getZExtValue() > mostBytes)
    return false;
  const SmallVector<std::uint8_t> bytes(size->getZExtValue(), byte->getZExtValue());
  Constant *pattern = ConstantDataArray::get(fill.getContext(), bytes);
  auto *source =
      new GlobalVariable(*fill.getModule(), pattern->getType(), true, GlobalValue::PrivateLinkage,
                         pattern, "", nullptr, GlobalValue::NotThreadLocal, UniformConstant);
  source->setAlignment(fill.getDestAlign());
  IRBuilder<>(&fill).CreateMemCpy(fill.getRawDest(), fill.getDestAlign(), source,
                                  fill.getDestAlign(), fill.getLength(), fill.isVolatile());
  return true;
}

/// SPIR-V can only copy between ranges that do not overlap.
void expandMemoryIntrinsics(Function &function) {
  const TargetTransformInfo anyTarget(function.getDataLayout());
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (auto *fill = dyn_cast<MemSetInst>(instruction)) {
      if (!fillFromConstant(*fill))
        expandMemSetAsLoop(fill);
      fill->eraseFromParent();
    } else if (auto *move = dyn_cast<MemMoveInst>(instruction);
               move && expandMemMoveAsLoop(move, anyTarget)) {
      move->eraseFromParent();
    }
  }
}

void promoteVariables(Function &function) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *alloca = dyn_cast<AllocaInst>(&instruction); alloca && isAllocaPromotable(alloca))
      variables.push_back(alloca);
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

} // namespace

void prepare(llvm::Module &code) {
  settleLinkage(code);
  addVariableKernels(code);
  for (Function *function : definedFunctions(code)) {
    EliminateUnreachableBlocks(*function);
    expandMemoryIntrinsics(*function);
    promoteVariables(*function);
  }
  dropUnused(code);
  for (GlobalVariable &variable : code.globals())
    if (variable.hasInitializer())
      variable.replaceInitializer(inPieces(*variable.getInitializer()));
}

void keepKernel(llvm::Module &code, StringRef name) {
  for (Function &function : code) {
    if (function.getCallingConv() != CallingConv::SPIR_KERNEL || function.isDeclaration() ||
        function.getName() == name)
      continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    // A kernel only calls this function, as any other caller does.
    if (Function *body = code.getFunction((opencl::bodyPrefix + function.getName()).str()))
      body->setLinkage(GlobalValue::InternalLinkage);
  }
  dropUnused(code);
}

} // namespace heddle::spirv::out
