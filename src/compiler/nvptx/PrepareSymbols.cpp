// Leaves the kernels and the module's variables visible and nothing else, marks what PTX must know
// of them, and reduces the debug information to `.loc` lines. More would make the PTX's target
// `debug`, which a driver does not optimise.

#include "compiler/nvptx/Lowering.h"
#include "kernel/ImageAccess.h"
#include "module/PtxSymbols.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle::nvptx {
namespace {

void annotate(GlobalVariable &variable, StringRef key) {
  IRBuilder<> builder(variable.getContext());
  variable.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(MDNode::get(variable.getContext(), {ValueAsMetadata::get(&variable),
                                                       MDString::get(variable.getContext(), key),
                                                       ValueAsMetadata::get(builder.getInt32(1))}));
}

void prepareImage(GlobalVariable &variable, Variable::Space space) {
  // clang's own have their annotation.
  if (variable.hasAttribute(image::variableAttribute))
    annotate(variable, space == Variable::Space::Texture ? "texture" : "surface");
  takeHandles(variable);
}

void keepOnlyLines(llvm::Module &code) {
  stripNonLineTableDebugInfo(code);
  DebugInfoFinder found;
  found.processModule(code);
  if (found.compile_unit_count() == 0)
    return;
  code.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  DIBuilder builder(code);
  // `.file` has no room for a source's text.
  const auto withoutText = [&](const DIScope *scope) {
    return builder.createFile(scope->getFilename(), scope->getDirectory());
  };
  for (DIScope *scope : concat<DIScope *>(found.scopes(), found.subprograms()))
    if (isa<DILocalScope>(scope) && scope->getSource())
      scope->replaceOperandWith(0, withoutText(scope));
  DICompileUnit *unit = builder.createCompileUnit(
      dwarf::DW_LANG_C_plus_plus, withoutText(*found.compile_units().begin()), "heddle", true, "",
      0, "", DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram *subprogram : found.subprograms())
    if (subprogram->isDefinition())
      subprogram->replaceUnit(unit);
  builder.finalize();
}

} // namespace

void prepareSymbols(llvm::Module &code, const Module &module, Host host) {
  StringMap<Variable::Space> stored;
  for (const Variable &variable : module.variables)
    stored[variable.name] = variable.space;

  for (GlobalVariable &variable : make_early_inc_range(code.globals())) {
    const auto found = stored.find(variable.getName());
    variable.removeDeadConstantUsers();
    if (found == stored.end() && variable.use_empty())
      variable.eraseFromParent();
    else if (found == stored.end() && !variable.isDeclaration())
      variable.setLinkage(GlobalValue::InternalLinkage);
    else if (found != stored.end() && host == Host::Heddle)
      variable.setLinkage(GlobalValue::ExternalLinkage);
    else if (found != stored.end() && found->second == Variable::Space::Managed)
      annotate(variable, "managed");
    else if (const auto space = image::spaceOf(variable))
      prepareImage(variable, *space);
  }
  for (Function &function : code)
    if (isKernel(function))
      function.setLinkage(GlobalValue::ExternalLinkage);
  // LLVM mends the dots of local names, and nothing else.
  for (GlobalValue &symbol : code.global_values())
    if (symbol.hasLocalLinkage() ? !symbol.getName().contains('.')
                                 : !symbol.getName().starts_with("llvm."))
      symbol.setName((host == Host::Heddle ? ptxSymbolOf : spellForPtx)(symbol.getName()));
  keepOnlyLines(code);
}

} // namespace heddle::nvptx
