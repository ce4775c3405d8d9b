// Before:
//   .entry twice(.param .u64 p) { ld.param.u64 %a, [p]; ld.global.u32 %r, [%a]; ... }
// After:
//   define ptx_kernel void @twice(i64 %p)
//     %slot = alloca [8 x i8]
//     store i64 %p, ptr %slot
//     %a = load i64, ptr %slot
//     %r = load i32, ptr addrspace(1) (inttoptr %a)

#include "frontend/ptx/PtxModule.h"

#include "frontend/ptx/Calls.h"
#include "frontend/ptx/LineTable.h"
#include "frontend/ptx/Translator.h"
#include "support/Encoding.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <list>

using llvm::BasicBlock;
using llvm::Function;
using llvm::StringRef;

namespace heddle::ptx {
namespace {

/// A declaration without a definition is as good as .extern.
Linkage linkageOf(const FunctionDeclaration &function) {
  return function.body ? function.linkage : Linkage::Extern;
}

/// One text's part of the code. Take all texts through each step before the next.
class Unit {
public:
  /// `shared` has the names that all texts see.
  Unit(llvm::Module &code, Source text, Symbols &shared)
      : code(code), source(std::move(text)), syntax(parseModule(source)),
        lines(code, source, syntax.files), shared(shared) {}

  void declare(Linkage linkage) {
    for (const VariableDeclaration &variable : syntax.variables)
      if (variable.linkage == linkage)
        declare(variable);
    for (const FunctionDeclaration &function : syntax.functions)
      if (linkageOf(function) == linkage)
        declare(function);
  }

  void define() {
    for (const Alias &alias : syntax.aliases)
      declare(alias);
    for (const VariableDeclaration *variable : ownVariables)
      initialize(symbols[variable->name], *variable, source,
                 [&](StringRef name) { return symbols.lookup(name); });
    for (const FunctionDeclaration *function : ownFunctions)
      define(*function);
    lines.finish();
  }

  void requireDefinitions() {
    for (const VariableDeclaration &variable : syntax.variables)
      if (variable.space != StateSpace::Shared)
        requireDefinition(variable.name);
    for (const FunctionDeclaration &function : syntax.functions)
      requireDefinition(function.name);
  }

  void collectManagedVariables(llvm::SmallVectorImpl<llvm::Constant *> &managed) const {
    for (const VariableDeclaration *variable : ownVariables)
      if (variable->isManaged && variable->space == StateSpace::Global)
        managed.push_back(llvm::cast<llvm::Constant>(symbols.lookup(variable->name).address));
  }

private:
  [[noreturn]] void conflict(StringRef name) const {
    source.invalid(name, fmt::format("{} conflicts with another of that name", name.str()));
  }

  /// What a declaration refers to, or gives way to. It has no address if the declaration is new.
  Symbol findEarlier(StringRef name, Linkage linkage) {
    Symbol &symbol = symbols[name];
    if (symbol.address && linkage != Linkage::Extern)
      conflict(name);
    if (!symbol.address && linkage != Linkage::Internal)
      symbol = shared.lookup(name);
    if (symbol.address && linkage == Linkage::Visible)
      conflict(name);
    return symbol;
  }

  void add(StringRef name, Linkage linkage, const Symbol &symbol) {
    symbols[name] = symbol;
    if (linkage != Linkage::Internal)
      shared[name] = symbol;
  }

  void declare(const VariableDeclaration &variable) {
    if (variable.space == StateSpace::Local || variable.space == StateSpace::Parameter)
      source.invalid(variable.name, ".local and .param variables belong in a function");
    if (const llvm::Value *earlier = findEarlier(variable.name, variable.linkage).address) {
      if (llvm::isa<Function>(earlier))
        conflict(variable.name);
      return;
    }
    add(variable.name, variable.linkage, makeStaticVariable(code, variable, variable.name));
    ownVariables.push_back(&variable);
  }

  void declare(const FunctionDeclaration &declaration) {
    llvm::FunctionType *type = functionTypeOf(declaration.signature, source, code.getContext());
    if (const llvm::Value *earlier =
            findEarlier(declaration.name, linkageOf(declaration)).address) {
      const auto *known = llvm::dyn_cast<Function>(earlier);
      if (!known || known->getFunctionType() != type || isKernel(*known) != declaration.isKernel)
        conflict(declaration.name);
      return;
    }

    // Heddle's own PTX has copies of the device library's functions, with other types.
    const bool isReserved = !declaration.isKernel && declaration.name.starts_with("__heddle_");
    Function *function = Function::Create(type, Function::ExternalLinkage,
                                          (isReserved ? "ptx." : "") + declaration.name, code);
    add(declaration.name, linkageOf(declaration), {function});
    function->setConvergent();
    function->setDoesNotThrow();
    function->addFnAttr(llvm::Attribute::NullPointerIsValid);
    if (declaration.body)
      ownFunctions.push_back(&declaration);
    if (declaration.isKernel) {
      function->setCallingConv(llvm::CallingConv::PTX_Kernel);
      describeKernelParameters(*function, declaration.signature, source);
      const FunctionDirectives &bounds = declaration.directives;
      for (const auto &[name, bound] : {std::pair("nvvm.maxntid", bounds.maxThreads),
                                        {"nvvm.minctasm", bounds.minBlocks},
                                        {"nvvm.maxnreg", bounds.maxRegisters}})
        if (bound != 0)
          function->addFnAttr(name, llvm::utostr(bound));
    } else if (declaration.body) {
      function->setLinkage(llvmLinkageOf(declaration.linkage));
    } else {
      defineIfSystemFunction(*function, source.at(declaration.name));
    }
  }

  void declare(const Alias &alias) {
    const auto *name = llvm::dyn_cast_or_null<Function>(symbols.lookup(alias.name).address);
    auto *target = llvm::dyn_cast_or_null<Function>(symbols.lookup(alias.target).address);
    if (!name || !target || isKernel(*target) ||
        name->getFunctionType() != target->getFunctionType() ||
        llvm::any_of(syntax.functions, [&](const FunctionDeclaration &function) {
          return function.body && function.name == alias.name;
        }))
      source.invalid(alias.name, "an alias is a declaration with its function's signature");
    symbols[alias.name].address = target;
  }

  void define(const FunctionDeclaration &declaration) {
    auto &function = *llvm::cast<Function>(symbols[declaration.name].address);
    Source inFunction = source;
    inFunction.function = declaration.name;
    lines.beginFunction(function, declaration.name);
    Builder builder(BasicBlock::Create(code.getContext(), "entry", &function));
    builder.SetCurrentDebugLocation(lines.placeOf(declaration.name));
    Registers registers(function, &symbols);
    receiveArguments(builder, registers, inFunction, declaration.signature);
    translateStatements(builder, registers, inFunction, *declaration.body, &lines);

    // `ret` returns nothing, as it does not know the signature.
    BasicBlock *exit = BasicBlock::Create(code.getContext(), "exit", &function);
    builder.CreateBr(exit);
    for (BasicBlock &block : function)
      if (auto *plain = llvm::dyn_cast_or_null<llvm::ReturnInst>(block.getTerminator()))
        llvm::ReplaceInstWithInst(plain, llvm::BranchInst::Create(exit));
    builder.SetInsertPoint(exit);
    returnResults(builder, registers, inFunction, declaration.signature);
    llvm::EliminateUnreachableBlocks(function);
    registers.promote();
  }

  void requireDefinition(StringRef name) {
    const auto &global = *llvm::cast<llvm::GlobalValue>(symbols[name].address);
    if (global.isDeclaration() && !global.use_empty())
      source.invalid(name, fmt::format("{} is used, and not defined", name.str()));
  }

  llvm::Module &code;
  const Source source;
  const ModuleSyntax syntax;
  LineTable lines;
  Symbols &shared;
  Symbols symbols;
  std::vector<const VariableDeclaration *> ownVariables;
  std::vector<const FunctionDeclaration *> ownFunctions;
};

/// In the way that clang records them for CUDA.
void annotateAsManaged(llvm::Module &code, llvm::ArrayRef<llvm::Constant *> variables) {
  if (variables.empty())
    return;
  llvm::IRBuilder<> builder(code.getContext());
  llvm::GlobalVariable *mark = builder.CreateGlobalString("heddle.managed", ".mark", 0, &code);
  mark->setSection("llvm.metadata");
  llvm::SmallVector<llvm::Constant *> entries;
  for (llvm::Constant *variable : variables)
    entries.push_back(llvm::ConstantStruct::getAnon(
        {llvm::ConstantExpr::getAddrSpaceCast(variable, builder.getPtrTy()), mark}));
  auto *type = llvm::ArrayType::get(entries.front()->getType(), entries.size());
  auto *annotations =
      new llvm::GlobalVariable(code, type, false, llvm::GlobalValue::AppendingLinkage,
                               llvm::ConstantArray::get(type, entries), "llvm.global.annotations");
  annotations->setSection("llvm.metadata");
}

} // namespace

std::unique_ptr<llvm::Module> translateModules(llvm::ArrayRef<std::string_view> texts,
                                               llvm::LLVMContext &context) {
  auto code = std::make_unique<llvm::Module>("ptx", context);
  code->setTargetTriple(llvm::Triple("nvptx64-nvidia-cuda"));
  code->setDataLayout(code->getTargetTriple().computeDataLayout());
  code->addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);

  Symbols shared;
  std::list<Unit> units;
  for (StringRef text : texts) {
    text = withoutByteOrderMark(text);
    const std::string name = texts.size() == 1 ? "ptx" : fmt::format("ptx{}", units.size() + 1);
    units.emplace_back(*code, Source{.text = text, .place = {.file = name}, .isModule = true},
                       shared);
  }
  // In this order, a name stands for its strongest definition wherever that is.
  for (const Linkage linkage :
       {Linkage::Visible, Linkage::Weak, Linkage::Internal, Linkage::Extern})
    for (Unit &unit : units)
      unit.declare(linkage);
  for (Unit &unit : units)
    unit.define();
  llvm::SmallVector<llvm::Constant *> managed;
  for (Unit &unit : units) {
    unit.requireDefinitions();
    unit.collectManagedVariables(managed);
  }
  annotateAsManaged(*code, managed);
  return code;
}

} // namespace heddle::ptx
