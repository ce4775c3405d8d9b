// What the API does with a program that is made of IL.

#include "Assembly.h"
#include "Programs.h"
#include "support/File.h"

using namespace harness;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

std::vector<cl_uint> resultsOf(cl_program program, size_t count = 1) {
  const Buffer<cl_uint> out(count);
  run(program, "main", {.global = {1}}, out);
  return out.read();
}

Program reloaded(cl_program program) { return build(loaded(binaryOf(program))); }

template <typename Value>
cl_int specialize(cl_program program, cl_uint id, Value value) {
  return clSetProgramSpecializationConstant(program, id, sizeof value, &value);
}

/// It gives (%flag ? %long >> 32 : %byte) + %real + the size of an array of %byte words.
Program specializable() {
  return programOfIl(assembleValid(moduleOf({.modes = R"(
    OpDecorate %flag SpecId 1
    OpDecorate %byte SpecId 2
    OpDecorate %long SpecId 3
    OpDecorate %real SpecId 4000000000)",
                                             .globals = R"(
    %flag = OpSpecConstantFalse %bool
    %byte = OpSpecConstant %u8 2
    %long = OpSpecConstant %u64 0x500000000
    %real = OpSpecConstant %f32 100
    %list = OpTypeArray %u32 %byte
    %pointer = OpTypePointer Function %list)",
                                             .body = R"(
    %array = OpVariable %pointer Function
    %size = OpSizeOf %u32 %array
    %halves = OpBitcast %u32x2 %long
    %high = OpCompositeExtract %u32 %halves 1
    %wide = OpUConvert %u32 %byte
    %chosen = OpSelect %u32 %flag %high %wide
    %whole = OpConvertFToU %u32 %real
    %part = OpIAdd %u32 %chosen %whole
    %sum = OpIAdd %u32 %part %size
    OpStore %out %sum)"})));
}

TEST(Specialization, HoldsForTheBuildsThatFollowAndForTheirBinaries) {
  const Program program = specializable();
  EXPECT_THAT(resultsOf(build(program)), ElementsAre(2 + 100 + 8));
  check(specialize<cl_uchar>(program, 2, 200));
  check(specialize(program, 4'000'000'000, 1000.0F));
  EXPECT_THAT(resultsOf(program), ElementsAre(2 + 100 + 8));
  EXPECT_THAT(resultsOf(build(program)), ElementsAre(200 + 1000 + 800));

  check(specialize<cl_uchar>(program, 1, 0x80));
  check(specialize<cl_ulong>(program, 3, 7ULL << 32));
  EXPECT_THAT(resultsOf(reloaded(build(program))), ElementsAre(7 + 1000 + 800));
  EXPECT_THAT(resultsOf(linked({compiled(program)})), ElementsAre(7 + 1000 + 800));
}

TEST(Specialization, RefusesWhatDoesNotFit) {
  const Program program = specializable();
  EXPECT_EQ(specialize(program, 5, 1), CL_INVALID_SPEC_ID);
  EXPECT_EQ(specialize(program, 3, 1), CL_INVALID_VALUE);
  EXPECT_THAT(takeSentence(), HasSubstr("has 8 bytes, and not 4"));
  EXPECT_EQ(specialize(programOf("kernel void k() {}"), 1, 1), CL_INVALID_PROGRAM);

  check(specialize<cl_uchar>(program, 2, 0));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(logOf(program), HasSubstr("its length is 0"));
}

/// Its kernel gives `twice(base)`, which it imports both of, and it exports `successor`.
Program importer() {
  return compiled(programOfIl(assembleValid(moduleOf({.capabilities = "OpCapability Linkage",
                                                      .interface = "%base",
                                                      .modes = R"(
    %file = OpString "caller.cl"
    OpDecorate %twice LinkageAttributes "twice" Import
    OpDecorate %base LinkageAttributes "base" Import
    OpDecorate %successor LinkageAttributes "successor" Export)",
                                                      .globals = R"(
    %unary = OpTypeFunction %u32 %u32
    %constant = OpTypePointer UniformConstant %u32
    %base = OpVariable %constant UniformConstant
    %twice = OpFunction %u32 None %unary
    %a = OpFunctionParameter %u32
    OpFunctionEnd
    %successor = OpFunction %u32 None %unary
    %b = OpFunctionParameter %u32
    %only = OpLabel
    %next = OpIAdd %u32 %b %one
    OpReturnValue %next
    OpFunctionEnd)",
                                                      .body = R"(
    %value = OpLoad %u32 %base
    OpLine %file 12 7
    %result = OpFunctionCall %u32 %twice %value
    OpStore %out %result)"}))));
}

TEST(Linking, JoinsIlWithOpenClCInBothDirections) {
  const Program source = compiled(programOf(R"(
    constant uint base = 20;
    uint successor(uint);
    uint twice(uint x) { return 2 * successor(x); })"));
  EXPECT_THAT(resultsOf(linked({importer(), source})), ElementsAre(42));
  EXPECT_THAT(resultsOf(reloaded(linked({source, importer()}))), ElementsAre(42));
}

TEST(Linking, NamesWhatIsMissingOrDoesNotFitAtTheLineOfItsUse) {
  const auto faultWith = [](const std::string &source) {
    const Program other = compiled(programOf("constant uint base = 1;" + source));
    return linkFailureOf({importer(), other});
  };
  EXPECT_THAT(faultWith(""),
              HasSubstr("caller.cl:12:7: error: the function 'twice' is used, and not defined"));
  EXPECT_THAT(
      faultWith("float twice(float x) { return x; }"),
      HasSubstr("caller.cl:12:7: error: the function 'twice' is defined with another type"));
  EXPECT_THAT(faultWith("uint successor(uint x) { return x; }"),
              HasSubstr("'successor' is defined twice"));
}

TEST(Il, IsReadInEitherByteOrderAndGivenBack) {
  std::string bytes = assembleValid(moduleOf({.body = "OpStore %out %one"}));
  for (auto word = bytes.begin(); word != bytes.end(); word += 4)
    std::reverse(word, word + 4);
  const Program program = build(programOfIl(bytes));
  EXPECT_THAT(resultsOf(program), ElementsAre(1));
  EXPECT_THAT(askList<char>(clGetProgramInfo, program, CL_PROGRAM_IL),
              testing::ElementsAreArray(bytes));
}

TEST(Il, TakesAStructureAsAValue) {
  const Program program = build(programOfIl(assembleValid(moduleOf({.modes = R"(
    OpEntryPoint Kernel %pick "pick"
    OpExecutionMode %pick LocalSize 1 1 1)",
                                                                    .globals = R"(
    %record = OpTypeStruct %u8 %u32
    %picker = OpTypeFunction %void %u8 %record %global_u32
    %pick = OpFunction %void None %picker
    %unused = OpFunctionParameter %u8
    %given = OpFunctionParameter %record
    %result = OpFunctionParameter %global_u32
    %only = OpLabel
    %member = OpCompositeExtract %u32 %given 1
    OpStore %result %member
    OpReturn
    OpFunctionEnd)"}))));
  const Buffer<cl_uint> out(1);
  const Kernel kernel = kernelOf(program, "pick", cl_uchar{1}, std::array{2, 3}, out);
  EXPECT_EQ(enqueue(queue(), kernel, {.global = {2}, .local = {2}}), CL_INVALID_WORK_GROUP_SIZE);
  check(enqueue(queue(), kernel, {.global = {1}, .local = {1}}));
  EXPECT_THAT(out.read(), ElementsAre(3));
}

TEST(Il, SamplesReadsWritesAndAsksImages) {
  const auto imageOf = [](std::vector<float> texels) {
    const cl_image_format format{CL_R, CL_FLOAT};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = texels.size();
    shape.image_height = 1;
    return Memory(
        create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data()));
  };
  const Memory target = imageOf({100});
  const Buffer<cl_uint> facts(4);
  run(build(programOfIl(assembleValid(heddle::readFile(MODULES "/images.spvasm")))), "blend",
      {.global = {1}}, imageOf({2, 6}), target, facts);

  float texel = 0;
  constexpr std::array<size_t, 3> origin{};
  constexpr std::array<size_t, 3> region{1, 1, 1};
  check(clEnqueueReadImage(queue(), target, CL_TRUE, origin.data(), region.data(), 0, 0, &texel, 0,
                           nullptr, nullptr));
  EXPECT_EQ(texel, 104);
  constexpr cl_uint orderR = 0;
  constexpr cl_uint typeFloat = 14;
  EXPECT_THAT(facts.read(), ElementsAre(2, 1, orderR, typeFloat));
}

TEST(Il, TheDeviceTakesAllThatItLists) {
  constexpr cl_device_info extensions = 0x12BA;
  constexpr cl_device_info capabilities = 0x12BB;
  std::string text;
  for (const cl_uint number : askList<cl_uint>(clGetDeviceInfo, device(), capabilities))
    text += "OpCapability !" + std::to_string(number) + "\n";
  for (const char *name : askList<const char *>(clGetDeviceInfo, device(), extensions))
    text += "OpExtension \"" + std::string(name) + "\"\n";
  EXPECT_THAT(text, testing::AllOf(HasSubstr("!38\n"), HasSubstr("SPV_KHR_linkonce_odr")));

  std::string bytes = assemble(moduleOf({.capabilities = text, .body = "OpStore %out %one"}));
  std::vector<cl_version> versions;
  for (const auto &il :
       askList<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_ILS_WITH_VERSION)) {
    bytes[5] = static_cast<char>(CL_VERSION_MINOR(versions.emplace_back(il.version)));
    EXPECT_THAT(resultsOf(build(programOfIl(bytes))), ElementsAre(1));
  }
  EXPECT_THAT(versions, Contains(CL_MAKE_VERSION(1, 6, 0)));
}

} // namespace
