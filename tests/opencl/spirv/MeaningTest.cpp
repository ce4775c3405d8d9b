// Runs the modules of modules/. A comment says what a scalar must be when one work-item has run:
//
//   %sum = OpIAdd %u32 %seven %one   ; = 8
//
// Such a line is in the kernel "main", whose parameter %out points to global memory.

#include "Assembly.h"
#include "support/File.h"

#include <bit>
#include <regex>
#include <set>
#include <sstream>

using namespace harness;

namespace {

struct Claim {
  std::string line;
  cl_ulong bits;
};

/// `type` is bool, or u or f with a number of bits.
cl_ulong bitsOf(const std::string &number, const std::string &type) {
  if (type == "bool")
    return number == "true" ? 1 : 0;
  const bool isBits = type[0] == 'u' || number.starts_with("0x");
  if (isBits)
    return std::stoull(number, nullptr, 0) & (~0ULL >> (64 - std::stoi(type.substr(1))));
  return type == "f32" ? std::bit_cast<cl_uint>(std::stof(number))
                       : std::bit_cast<cl_ulong>(std::stod(number));
}

/// Has the kernel store each value that there is a claim about.
std::string withStores(const std::string &text, std::vector<Claim> &claims) {
  const std::regex claim(R"( *(%\w+) = Op\w+ %(\w+) .*; = (\S+).*)");
  std::ostringstream globals;
  std::ostringstream code;
  globals << "%t_zero = OpConstant %u32 0\n%t_one = OpConstant %u32 1\n"
          << "%t_slots = OpTypePointer CrossWorkgroup %u64\n";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    code << line << '\n';
    std::smatch found;
    if (!std::regex_match(line, found, claim)) {
      EXPECT_THAT(line, testing::Not(testing::HasSubstr("; =")));
      continue;
    }
    const std::string own = "%t" + std::to_string(claims.size());
    const bool isTruth = found[2] == "bool";
    globals << own << "_index = OpConstant %u64 " << claims.size() << '\n'
            << own << "_type = OpTypePointer CrossWorkgroup %" << (isTruth ? "u32" : found.str(2))
            << '\n';
    code << own << "_base = OpBitcast %t_slots %out\n"
         << own << "_slot = OpPtrAccessChain %t_slots " << own << "_base " << own << "_index\n"
         << own << "_place = OpBitcast " << own << "_type " << own << "_slot\n";
    if (isTruth)
      code << own << " = OpSelect %u32 " << found[1] << " %t_one %t_zero\n";
    code << "OpStore " << own << "_place " << (isTruth ? own : found.str(1)) << '\n';
    claims.push_back({line, bitsOf(found[3], found[2])});
  }
  std::string module = code.str();
  return module.insert(module.rfind('\n', module.find("= OpFunction ")) + 1, globals.str());
}

std::set<std::string> moduleNames() {
  std::set<std::string> names;
  for (const auto &file : std::filesystem::directory_iterator(MODULES))
    names.insert(file.path().stem());
  names.erase("images"); // It needs arguments.
  return names;
}

class Meaning : public testing::TestWithParam<std::string> {};

TEST_P(Meaning, IsTheSpecifications) {
  const std::string text = heddle::readFile(MODULES "/" + GetParam() + ".spvasm");
  std::vector<Claim> claims;
  const Program program = build(programOfIl(assembleValid(withStores(text, claims))));
  ASSERT_FALSE(claims.empty());
  const Buffer<cl_ulong> results(claims.size());
  run(program, "main", {.global = {1}}, results);
  const std::vector<cl_ulong> found = results.read();
  for (size_t index = 0; index < claims.size(); ++index)
    EXPECT_EQ(found[index], claims[index].bits) << claims[index].line;
}

INSTANTIATE_TEST_SUITE_P(Modules, Meaning, testing::ValuesIn(moduleNames()),
                         [](const auto &module) { return module.param; });

} // namespace
