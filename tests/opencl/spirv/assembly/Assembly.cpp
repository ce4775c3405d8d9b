#include "Assembly.h"

#include <spirv-tools/libspirv.hpp>

namespace harness {
namespace {

std::string assemble(const std::string &text, bool validates) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char *, const spv_position_t &place, const char *message) {
        complaint += "line " + std::to_string(place.line + 1) + ": " + message;
      });
  std::vector<std::uint32_t> words;
  if (!tools.Assemble(text, &words) || (validates && !tools.Validate(words)))
    throw std::runtime_error(complaint);
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof words[0]};
}

} // namespace

std::string assemble(const std::string &text) { return assemble(text, false); }
std::string assembleValid(const std::string &text) { return assemble(text, true); }

Program programOfIl(const std::string &bytes) {
  return create(clCreateProgramWithIL, context(), bytes.data(), bytes.size());
}

std::string moduleOf(const Parts &parts) {
  return R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int64
  )" + parts.capabilities +
         R"(
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main" )" +
         parts.interface + "\n" + parts.modes +
         R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u8 = OpTypeInt 8 0
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %f32 = OpTypeFloat 32
    %u32x2 = OpTypeVector %u32 2
    %global_u32 = OpTypePointer CrossWorkgroup %u32
    %kernel = OpTypeFunction %void %global_u32
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
  )" + parts.globals +
         R"(
    %main = OpFunction %void None %kernel
    %out = OpFunctionParameter %global_u32
    %entry = OpLabel
  )" + parts.body +
         R"(
    OpReturn
    OpFunctionEnd
  )";
}

} // namespace harness
