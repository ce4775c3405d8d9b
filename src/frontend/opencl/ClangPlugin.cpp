// A plugin for clang that mends two ways in which it refuses sound OpenCL.

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace heddle {
namespace {

/// clang makes up a built-in function's declarations when a name is not found, so one overload of
/// the program's would hide them all. This declares them beside it. Reading opencl-c.h would too,
/// and take ten times as long as the rest of a small compilation.
class BuiltinOverloads final : public SemaConsumer, ASTMutationListener {
public:
  void InitializeSema(Sema &given) override { sema = &given; }
  ASTMutationListener *GetASTMutationListener() override { return this; }

  void AddedVisibleDecl(const DeclContext *scope, const Decl *added) override {
    const FunctionDecl *function = added->getAsFunction();
    if (!sema || !function || function->isImplicit() || !scope->isFileContext() ||
        added->getFriendObjectKind() != Decl::FOK_None)
      return;
    // A `using` may bring it out of its namespace.
    if (sema->getLangOpts().CPlusPlus || function->hasAttr<OverloadableAttr>())
      declareBuiltins(*function, scope->isTranslationUnit() && !function->isTemplated());
  }

private:
  /// `own` may take the place of the one with its parameters.
  void declareBuiltins(const FunctionDecl &own, bool mayReplace) {
    const IdentifierInfo *name = own.getIdentifier();
    if (!name || !declared.insert(name).second)
      return;
    LookupResult builtins(*sema, name, own.getLocation(), Sema::LookupOrdinaryName);
    builtins.suppressDiagnostics();
    // A variable or a type of the program's may have taken the name.
    if (llvm::any_of(sema->Context.getTranslationUnitDecl()->noload_lookup(name),
                     [](NamedDecl *other) { return !other->getAsFunction(); }))
      return;
    if (!sema->LookupBuiltin(builtins))
      return;
    const Sema::ContextRAII inFile(*sema, sema->Context.getTranslationUnitDecl());
    for (NamedDecl *found : builtins)
      if (auto *builtin = dyn_cast<FunctionDecl>(found);
          builtin && builtin->getBuiltinID() == 0 &&
          (!mayReplace || sema->IsOverload(const_cast<FunctionDecl *>(&own), builtin, false)))
        sema->PushOnScopeChains(builtin, sema->TUScope);
  }

  Sema *sema = nullptr;
  llvm::DenseSet<const IdentifierInfo *> declared;
};

/// clang warns of the pragma of an extension that needs none, or is younger than the language's
/// version. An extension that has its macro may be enabled.
class ExtensionPragmas final : public PPCallbacks {
public:
  explicit ExtensionPragmas(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void PragmaOpenCLExtension(SourceLocation atName, const IdentifierInfo *name,
                             SourceLocation atState, unsigned /*state*/) override {
    if (!preprocessor.isMacroDefined(name))
      return;
    DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
    diagnostics.pushMappings(atName);
    for (const diag::kind warning :
         {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
      diagnostics.setSeverity(warning, diag::Severity::Ignored, atName);
    diagnostics.popMappings(atState);
  }

private:
  Preprocessor &preprocessor;
};

class Action final : public PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<ExtensionPragmas>(preprocessor));
    return std::make_unique<BuiltinOverloads>();
  }
};

const FrontendPluginRegistry::Add<Action> registration("heddle-opencl", "mends OpenCL C");

} // namespace
} // namespace heddle
