// Reads what OpenCL says of each kernel. clang attaches that to the function; SPIR 1.2 and 2.0 list
// it under opencl.kernels.

#include "frontend/opencl/Linking.h"
#include "frontend/opencl/Mangling.h"
#include "frontend/opencl/Spir.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

using Fact = ArrayRef<MDOperand>;

StringRef textAt(Fact fact, unsigned index) {
  const auto *text = index < fact.size() ? dyn_cast_or_null<MDString>(fact[index]) : nullptr;
  return text ? text->getString() : "";
}

Constant *constantAt(Fact fact, unsigned index) {
  return index < fact.size() ? mdconst::dyn_extract_or_null<Constant>(fact[index]) : nullptr;
}

std::uint32_t numberAt(Fact fact, unsigned index) {
  const auto *number = dyn_cast_or_null<ConstantInt>(constantAt(fact, index));
  return number ? number->getLimitedValue(UINT32_MAX) : 0;
}

class KernelFacts {
public:
  explicit KernelFacts(const Function &function) : function(function) {
    if (const NamedMDNode *list = function.getParent()->getNamedMetadata("opencl.kernels"))
      for (const MDNode *entry : list->operands())
        if (constantAt(entry->operands(), 0) == &function)
          listed = entry->operands();
  }

  [[nodiscard]] Kernel describe() const;

private:
  [[nodiscard]] Fact find(StringRef name) const;
  [[nodiscard]] Argument describe(const llvm::Argument &parameter) const;
  [[nodiscard]] std::string vectorHint() const;
  [[nodiscard]] bool needsUniformGroups() const;

  const Function &function;
  Fact listed;
};

Fact KernelFacts::find(StringRef name) const {
  if (const MDNode *attached = function.getMetadata(name))
    return attached->operands();
  for (const MDOperand &operand : listed)
    if (const auto *node = dyn_cast_or_null<MDNode>(operand);
        node && textAt(node->operands(), 0) == name)
      return node->operands().drop_front();
  return {};
}

Argument KernelFacts::describe(const llvm::Argument &parameter) const {
  const auto text = [&](StringRef name) { return textAt(find(name), parameter.getArgNo()); };
  const StringRef qualifiers = text("kernel_arg_type_qual");
  Argument argument{.isConst = qualifiers.contains("const"),
                    .isRestrict = qualifiers.contains("restrict"),
                    .isVolatile = qualifiers.contains("volatile"),
                    .name = text("kernel_arg_name").str(),
                    .typeName = text("kernel_arg_type").str()};
  if (parameter.hasByValAttr())
    return argument;

  const StringRef base = text("kernel_arg_base_type");
  const StringRef typeName = base.empty() ? StringRef(argument.typeName) : base;
  const Type *type = parameter.getType();
  const bool isOpaque = type->isPointerTy() || type->isTargetExtTy();
  using enum Argument::Kind;
  if (qualifiers.contains("pipe")) {
    argument.kind = Pipe;
  } else if (const std::optional<ImageType> image = imageTypeNamed(typeName); image && isOpaque) {
    argument.kind = Image;
    argument.geometry = image->geometry;
  } else if (typeName == "sampler_t" && (isOpaque || type->isIntegerTy())) {
    argument.kind = Sampler;
  } else if (typeName == "queue_t" && isOpaque) {
    argument.kind = Queue;
  } else if (isOpaque) {
    const unsigned space = type->isPointerTy() ? type->getPointerAddressSpace() : 0;
    if (space < spir::globalSpace || space > spir::localSpace)
      userError(fmt::format("the kernel '{}' cannot take an argument of the type '{}'",
                            function.getName().str(), argument.typeName),
                placeOfDefinition(function));
    argument.kind = space == spir::globalSpace  ? Global
                    : space == spir::localSpace ? Local
                                                : Constant;
  }
  if (argument.kind == Image || argument.kind == Pipe)
    argument.access = StringSwitch<Argument::Access>(text("kernel_arg_access_qual"))
                          .Case("write_only", Argument::Access::Write)
                          .Case("read_write", Argument::Access::ReadWrite)
                          .Default(Argument::Access::Read);
  return argument;
}

std::string KernelFacts::vectorHint() const {
  const Fact hint = find("vec_type_hint");
  const Constant *model = constantAt(hint, 0);
  if (!model)
    return {};
  const Type *element = model->getType()->getScalarType();
  const unsigned bits = element->getScalarSizeInBits();
  std::string name = bits == 16 ? "half" : bits == 32 ? "float" : "double";
  if (element->isIntegerTy())
    name = std::string(numberAt(hint, 1) ? "" : "u") + (bits == 8    ? "char"
                                                        : bits == 16 ? "short"
                                                        : bits == 32 ? "int"
                                                                     : "long");
  if (const auto *vector = dyn_cast<FixedVectorType>(model->getType()))
    name += std::to_string(vector->getNumElements());
  return name;
}

bool KernelFacts::needsUniformGroups() const {
  if (const Attribute said = function.getFnAttribute("uniform-work-group-size"); said.isValid())
    return said.getValueAsString() != "false";
  const llvm::Module &code = *function.getParent();
  if (const NamedMDNode *options = code.getNamedMetadata("opencl.compiler.options"))
    for (const MDNode *list : options->operands())
      for (const unsigned index : seq(list->getNumOperands()))
        if (textAt(list->operands(), index) == "-cl-uniform-work-group-size")
          return true;
  const NamedMDNode *version = code.getNamedMetadata("opencl.ocl.version");
  return !version || version->getNumOperands() == 0 ||
         numberAt(version->getOperand(0)->operands(), 0) < 2;
}

Kernel KernelFacts::describe() const {
  Kernel kernel{.name = function.getName().str()};
  for (const llvm::Argument &parameter : function.args())
    kernel.arguments.push_back(describe(parameter));
  kernel.hasArgumentNames = find("kernel_arg_name").size() == function.arg_size();
  kernel.needsUniformGroups = needsUniformGroups();

  SmallVector<std::string> attributes;
  const auto readSize = [&](StringRef name, std::array<std::uint32_t, 3> &size) {
    const Fact fact = find(name);
    if (fact.empty())
      return;
    size = {numberAt(fact, 0), numberAt(fact, 1), numberAt(fact, 2)};
    attributes.push_back(fmt::format("{}({},{},{})", name.str(), size[0], size[1], size[2]));
  };
  readSize("reqd_work_group_size", kernel.requiredGroupSize);
  readSize("work_group_size_hint", kernel.groupSizeHint);
  if (const std::string hint = vectorHint(); !hint.empty())
    attributes.push_back(fmt::format("vec_type_hint({})", hint));
  kernel.requiredSubGroupSize = numberAt(find("intel_reqd_sub_group_size"), 0);
  if (kernel.requiredSubGroupSize != 0)
    attributes.push_back(fmt::format("intel_reqd_sub_group_size({})", kernel.requiredSubGroupSize));
  kernel.attributes = join(attributes, " ");
  return kernel;
}

} // namespace

std::vector<Kernel> describeKernels(const llvm::Module &code) {
  std::vector<Kernel> kernels;
  // Constructors and enqueued blocks are kernels to clang too.
  for (const Function &function : code)
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration() &&
        function.hasName() && !function.hasLocalLinkage() &&
        !(function.getName().starts_with("__") && function.getName().contains("_block_invoke")))
      kernels.push_back(KernelFacts(function).describe());
  return kernels;
}

} // namespace heddle::opencl
