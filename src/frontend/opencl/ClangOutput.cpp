// Takes the place of clang's own writer of bitcode. For some sound OpenCL clang makes invalid IR,
// which no later LLVM need read. This mends it, so a program binary holds only verified code.

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace heddle {
namespace {

/// clang compares handles as if they were integers, which their types do not allow.
void mendHandleComparisons(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (!isa<ICmpInst>(instruction) || !instruction.getOperand(0)->getType()->isTargetExtTy())
      continue;
    IRBuilder<> builder(&instruction);
    for (Use &handle : instruction.operands()) {
      auto *memory = new AllocaInst(handle->getType(), 0, "", function.getEntryBlock().begin());
      builder.CreateStore(handle, memory);
      handle = builder.CreateLoad(builder.getInt64Ty(), memory);
    }
  }
}

/// clang's function that destroys a variable has the variable's name, but passes null for `this`,
/// or a temporary's address, in the wrong address space.
void mendDestruction(Function &function) {
  StringRef name = function.getName();
  if (!name.consume_front("__dtor_"))
    return;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    auto *destructor = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!destructor || destructor->arg_size() != 1 || call->arg_size() != 1 ||
        !destructor->getArg(0)->getType()->isPointerTy())
      continue;
    auto *object = dyn_cast<Constant>(call->getArgOperand(0));
    // That of an array ignores its argument.
    if (object && object->isNullValue() &&
        !destructor->getName().starts_with("__cxx_global_array_dtor"))
      object = function.getParent()->getNamedGlobal(name);
    if (!object)
      continue;
    call->setCalledFunction(destructor);
    call->setArgOperand(0, ConstantExpr::getPointerBitCastOrAddrSpaceCast(
                               object->stripPointerCasts(), destructor->getArg(0)->getType()));
  }
}

class Writer final : public clang::ASTConsumer {
public:
  Writer(clang::CompilerInstance &compiler, clang::CodeGenerator &generator)
      : compiler(compiler), generator(generator) {}

  void HandleTranslationUnit(clang::ASTContext & /*tree*/) override {
    Module *code = generator.GetModule();
    if (!code || compiler.getDiagnostics().hasErrorOccurred())
      return;
    for (Function &function : *code) {
      mendHandleComparisons(function);
      mendDestruction(function);
    }

    std::string faults;
    bool hasFaultyLines = false;
    if (raw_string_ostream stream(faults); verifyModule(*code, &stream, &hasFaultyLines))
      return refuse(StringRef(faults).split('\n').first);
    if (hasFaultyLines)
      StripDebugInfo(*code);
    if (const auto output = compiler.createDefaultOutputFile())
      WriteBitcodeToFile(*code, *output);
  }

private:
  void refuse(StringRef fault) {
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    const clang::SourceManager &sources = compiler.getSourceManager();
    diagnostics.Report(sources.getLocForStartOfFile(sources.getMainFileID()),
                       diagnostics.getCustomDiagID(
                           clang::DiagnosticsEngine::Error,
                           "unsupported: code that clang makes invalid (%0); write it more simply"))
        << fault;
  }

  clang::CompilerInstance &compiler;
  clang::CodeGenerator &generator;
};

class Output final : public clang::PluginASTAction {
public:
  ActionType getActionType() override { return ReplaceAction; }
  bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef file) override {
    auto generator = clang::CreateLLVMCodeGen(compiler, file, context);
    auto writer = std::make_unique<Writer>(compiler, *generator);
    std::vector<std::unique_ptr<clang::ASTConsumer>> steps;
    steps.push_back(std::move(generator));
    steps.push_back(std::move(writer));
    return std::make_unique<clang::MultiplexConsumer>(std::move(steps));
  }

private:
  LLVMContext context;
};

const clang::FrontendPluginRegistry::Add<Output> registration("heddle-opencl-output",
                                                              "writes verified bitcode");

} // namespace
} // namespace heddle
