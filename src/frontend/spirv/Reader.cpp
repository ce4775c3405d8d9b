#include "frontend/spirv/Reader.h"

#include "frontend/spirv/Constants.h"
#include "frontend/spirv/opencl/KernelEnvironment.h"

using namespace llvm;

namespace heddle::spirv {
namespace {

opencl::Translation translate(const Binary &binary,
                              ArrayRef<opencl::Specialization> specializations,
                              LLVMContext &context) {
  auto code = std::make_unique<llvm::Module>("spirv", context);
  code->setTargetTriple(Triple("nvptx64-nvidia-cuda"));
  code->setDataLayout(code->getTargetTriple().computeDataLayout());

  const KernelEnvironment environment;
  Translator translator(binary, environment, specializations, *code);
  translator.translate();
  std::vector<opencl::Kernel> kernels = readEntryPoints(translator);
  linkSymbols(translator);
  limitContraction(translator);
  translator.finish();
  return {std::move(code), std::move(kernels)};
}

} // namespace

opencl::Translation translateKernels(const opencl::Unit &unit, LLVMContext &context) {
  return translate(Binary(unit.code), unit.specializations, context);
}

std::vector<opencl::Specialization> specializationsOf(std::string_view bytes) {
  const Binary binary(bytes);
  try {
    LLVMContext context;
    translate(binary, {}, context);
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::Unsupported)
      throw;
  }

  std::vector<opencl::Specialization> constants;
  for (const Instruction &constant : binary.instructions())
    if (is_contained({Op::OpSpecConstant, Op::OpSpecConstantTrue, Op::OpSpecConstantFalse},
                     constant.opcode))
      if (const Instruction *id = binary.decoration(constant.result, Decoration::SpecId))
        constants.push_back({id->word(Binary::firstExtra), bytesOfConstant(constant, binary)});
  return constants;
}

} // namespace heddle::spirv
