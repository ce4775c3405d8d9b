// An invalid module is refused when it is handed over. One that is only unsupported fails to build.

#include "Assembly.h"

using namespace harness;
using testing::HasSubstr;

namespace {

std::string refusalOf(const std::string &bytes) {
  EXPECT_EQ(errorOf(clCreateProgramWithIL, context(), bytes.data(), bytes.size()),
            CL_INVALID_VALUE);
  return takeSentence();
}

std::string withWord(std::string bytes, size_t index, cl_uint word) {
  std::memcpy(&bytes.at(index * sizeof word), &word, sizeof word);
  return bytes;
}

struct Fault {
  std::string sentence;
  Parts parts;
};

/// Types, each of which is `shape` with the one before it in the place of each @.
std::string nested(int levels, const std::string &shape) {
  std::string text = "%level0 = OpTypeStruct %u32\n";
  for (int level = 1; level <= levels; ++level) {
    text += "%level" + std::to_string(level) + " = ";
    for (const char letter : shape + "\n")
      text += letter == '@' ? "%level" + std::to_string(level - 1) : std::string(1, letter);
  }
  return text;
}

TEST(Refusal, OfEveryTruncation) {
  const std::string whole = assembleValid(moduleOf({.body = "OpStore %out %one"}));
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_THAT(refusalOf(whole.substr(0, size)), HasSubstr("invalid SPIR-V: ")) << size;
}

TEST(Refusal, OfADamagedFrame) {
  const std::string whole = assembleValid(moduleOf({}));
  EXPECT_THAT(refusalOf("kernel void main(global uint *out) {   }"), HasSubstr("magic number"));
  EXPECT_THAT(refusalOf(withWord(whole, 1, 0x20000)), HasSubstr("SPIR-V 2.0"));
  EXPECT_THAT(refusalOf(withWord(whole, 3, 2)), HasSubstr("not below the bound of 2"));
  EXPECT_THAT(refusalOf(withWord(whole, 3, ~0U)), HasSubstr("its bound of ids"));
  EXPECT_THAT(refusalOf(withWord(whole, 5, 17)), HasSubstr("at word 5: its length is 0"));
}

TEST(Refusal, NamesTheInstructionAndItsFault) {
  const std::string truth = "%true = OpConstantTrue %bool";
  const std::string fork = "OpBranchConditional %true %left %join\n%left = OpLabel\n"
                           "%x = OpLoad %u32 %out\nOpBranch %join\n%join = OpLabel\n";
  // clang-format off
  const std::vector<Fault> faults = {
    {"OpStore at word", {.body = "OpStore %out %nowhere"}},
    {"is not a value", {.body = "OpStore %out %u32"}},
    {"is not a pointer", {.body = "OpStore %one %one"}},
    {"is not of the type", {.body = "OpStore %out %out"}},
    {"has no value here", {.body = "%x = OpIAdd %u32 %x %one"}},
    {"its result is not a floating-point number", {.body = "%x = OpFAdd %u32 %one %one"}},
    {"of the type that the instruction works on", {.body = "%x = OpIAdd %u64 %one %one"}},
    {"does not point to the result's type", {.body = "%x = OpLoad %f32 %out"}},
    {"is not a power of two", {.body = "OpStore %out %one Aligned 3"}},
    {"has no part 2", {.body = "%v = OpUndef %u32x2\n%x = OpCompositeExtract %u32 %v 2"}},
    {"1 constituents for 2", {.body = "%v = OpCompositeConstruct %u32x2 %one"}},
    {"as many bits as its result", {.body = "%x = OpBitcast %u64 %one"}},
    {"0 arguments for 1 parameters", {.body = "%x = OpFunctionCall %void %main"}},
    {"does not end in a branch or a return", {.body = "%next = OpLabel"}},
    {"goes to the function's first block", {.body = "OpBranch %entry\n%next = OpLabel"}},
    {"is not a label of this function", {.body = "OpBranch %one\n%next = OpLabel"}},
    {"has the case 1 twice", {.body = "OpSwitch %one %next 1 %next 1 %next\n%next = OpLabel"}},
    {"what the function's type says", {.body = "OpReturnValue %one\n%next = OpLabel"}},
    {"not defined on every path", {.globals = truth, .body = fork + "OpStore %out %x"}},
    {"no value for coming from", {.globals = truth, .body = fork + "%y = OpPhi %u32 %x %left"}},
    {"neither Workgroup nor Subgroup", {.body = "OpControlBarrier %one %one %zero"}},
    {"may not stand inside a function", {.body = "%x = OpConstant %u32 5"}},
    {"may not stand outside a function", {.globals = "%x = OpIAdd %u32 %one %one"}},
    {"no integer has 24 bits", {.globals = "%t = OpTypeInt 24 0"}},
    {"no vector has 5 components", {.globals = "%t = OpTypeVector %u32 5"}},
    {"is not a type that has been declared", {.globals = "%t = OpTypeStruct %t"}},
    {"no storage class Uniform", {.globals = "%t = OpTypePointer Uniform %u32"}},
    {"memory that is only read", {.globals = "%t = OpTypePointer UniformConstant %u32\n"
                                             "%c = OpVariable %t UniformConstant %one",
                                  .body = "OpStore %c %zero"}},
    {"two entry points named 'main'", {.modes = "OpEntryPoint Kernel %main \"main\""}},
    {"cannot be named 'llvm.trap'", {.modes = "OpEntryPoint Kernel %main \"llvm.trap\""}},
    {"'sqrt' has no form with these types", {.capabilities = "%std = OpExtInstImport \"OpenCL.std\"",
                                             .body = "%x = OpExtInst %u32 %std sqrt %one"}},
  };
  // clang-format on
  for (const auto &[sentence, parts] : faults)
    EXPECT_THAT(refusalOf(assemble(moduleOf(parts))), HasSubstr(sentence));
}

TEST(Refusal, OfWhatIsUnsupportedIsInTheLog) {
  // clang-format off
  const std::vector<Fault> faults = {
    {"a shader module", {.capabilities = "OpCapability Shader"}},
    {"the capability NamedBarrier", {.capabilities = "OpCapability NamedBarrier"}},
    {"the extension SPV_KHR_ray_query", {.capabilities = "OpExtension \"SPV_KHR_ray_query\""}},
    {"the execution mode DenormFlushToZero", {.modes = "OpExecutionMode %main DenormFlushToZero 32"}},
    {"sub-groups of 64", {.modes = "OpExecutionMode %main SubgroupSize 64"}},
    {"OpTypeRuntimeArray", {.globals = "%t = OpTypeRuntimeArray %u32"}},
    {"more than 255 levels", {.globals = nested(300, "OpTypeArray @ %one")}},
    {"members in one type", {.globals = nested(64, "OpTypeStruct @ @")}},
    {"scalars in one type", {.globals = "%n = OpConstant %u64 0xffffffffffffffff\n"
                                        "%t = OpTypeArray %u32x2 %n"}},
  };
  // clang-format on
  for (const auto &[sentence, parts] : faults) {
    const Program program = programOfIl(assemble(moduleOf(parts)));
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(logOf(program), testing::AllOf(HasSubstr("unsupported"), HasSubstr(sentence)));
  }
}

} // namespace
