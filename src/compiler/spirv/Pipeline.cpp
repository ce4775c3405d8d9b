#include "compiler/spirv/Pipeline.h"

#include "compiler/spirv/BuiltinCall.h"
#include "compiler/spirv/Prepare.h"
#include "frontend/opencl/Spir.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <spirv-tools/libspirv.hpp>

#include <cstring>

using namespace llvm;

namespace heddle {
namespace {

using namespace spirv::out;

void writeSource(Writer &writer) {
  const NamedMDNode *cpp = writer.code.getNamedMetadata("opencl.cxx.version");
  const NamedMDNode *versions = cpp ? cpp : writer.code.getNamedMetadata("opencl.ocl.version");
  const auto part = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(versions->getOperand(0)->getOperand(index))
        ->getZExtValue();
  };
  writer.assembler.add(Assembler::Section::Strings, Op::OpSource,
                       {cpp ? spv::SourceLanguage::CPP_for_OpenCL : spv::SourceLanguage::OpenCL_C,
                        Lo_32((part(0) * 100'000) + (part(1) * 1000))});
}

void validate(const Words &module, unsigned minorVersion) {
  constexpr std::array environments{
      SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
      SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
  spvtools::SpirvTools tools(environments.at(minorVersion));
  std::string complaint;
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *message) { complaint += message; });
  if (!tools.Validate(module))
    internalError("the SPIR-V that was written is invalid: " + complaint);
}

std::string bytesOf(const Words &module) {
  return {reinterpret_cast<const char *>(module.data()), module.size() * sizeof module[0]};
}

/// The others stay as functions that nothing calls.
std::string keepEntryPoint(std::string_view bytes, StringRef kernel) {
  Words module(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(module.data(), bytes.data(), bytes.size());
  if (module.front() != spv::MagicNumber)
    for (std::uint32_t &word : module)
      word = byteswap(word);
  constexpr std::size_t headerWords = 5;
  SmallVector<ArrayRef<std::uint32_t>> instructions;
  for (ArrayRef<std::uint32_t> rest = ArrayRef(module).drop_front(headerWords); !rest.empty();
       rest = rest.drop_front(instructions.back().size()))
    instructions.push_back(rest.take_front(rest.front() >> spv::WordCountShift));
  const auto opOf = [](ArrayRef<std::uint32_t> words) { return Op{words[0] & spv::OpCodeMask}; };
  const auto isMode = [&](ArrayRef<std::uint32_t> words) {
    return opOf(words) == Op::OpExecutionMode || opOf(words) == Op::OpExecutionModeId;
  };

  DenseSet<Id> kept;
  for (const ArrayRef<std::uint32_t> words : instructions) {
    if (opOf(words) == Op::OpEntryPoint && reinterpret_cast<const char *>(&words[3]) == kernel)
      kept.insert(words[2]);
    if (isMode(words) &&
        is_contained({spv::ExecutionMode::Initializer, spv::ExecutionMode::Finalizer},
                     spv::ExecutionMode{words[2]}))
      kept.insert(words[1]);
  }
  Words result(module.begin(), module.begin() + headerWords);
  for (const ArrayRef<std::uint32_t> words : instructions)
    if (opOf(words) == Op::OpEntryPoint ? kept.contains(words[2])
                                        : !isMode(words) || kept.contains(words[1]))
      append_range(result, words);
  return bytesOf(result);
}

} // namespace

std::string compileToSpirV(std::string_view bitcode, bool withLines,
                           std::optional<unsigned> minorVersion) {
  LLVMContext context;
  const std::unique_ptr<llvm::Module> code = opencl::readSpir(bitcode, context);
  prepare(*code);

  Writer writer(*code, withLines);
  writer.assembler.requireVersion(minorVersion.value_or(0));
  for (const GlobalVariable &variable : code->globals())
    std::ignore = writer.objectOf(&variable);
  for (const Function &function : *code)
    if (!isBuiltin(function))
      writer.writeFunction(function);
  bool hasKernel = false;
  for (const Function &function : *code)
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration()) {
      writeEntryPoint(writer, function);
      hasKernel = true;
    }
  if (!hasKernel)
    writer.assembler.require(Capability::Linkage);
  writeSource(writer);
  if (const unsigned needed = writer.assembler.version(); needed > minorVersion.value_or(needed))
    userError(fmt::format("the code needs SPIR-V 1.{}, and --spirv-version asks for less", needed));

  const Words module = writer.assembler.finish();
  validate(module, writer.assembler.version());
  return bytesOf(module);
}

opencl::Unit keepKernel(opencl::Unit unit, std::string_view kernel) {
  if (unit.language == opencl::Unit::Language::SpirV) {
    unit.code = keepEntryPoint(unit.code, kernel);
    return unit;
  }
  LLVMContext context;
  const std::unique_ptr<llvm::Module> code = opencl::readSpir(unit.code, context);
  spirv::out::keepKernel(*code, kernel);
  unit.code.clear();
  raw_string_ostream stream(unit.code);
  WriteBitcodeToFile(*code, stream);
  return unit;
}

} // namespace heddle
