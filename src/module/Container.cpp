// Version 1 has Records.h's envelope. Its body is the Module's fields, in the order that `transfer`
// gives them.

#include "module/Container.h"

#include "module/Records.h"
#include "support/Error.h"
#include "support/Sizes.h"

#include <algorithm>

namespace heddle {
namespace records {

void transfer(auto &field, Is<Parameter> auto &parameter) {
  field(parameter.offset, parameter.size);
}
void transfer(auto &field, Is<KernelDescription> auto &kernel) {
  field(kernel.name, kernel.parameters, kernel.argumentBytes, kernel.staticSharedBytes,
        kernel.maxThreadsPerBlock);
}
void transfer(auto &field, Is<Relocation> auto &relocation) {
  field(relocation.offset, relocation.target, relocation.addend);
}
void transfer(auto &field, Is<Variable> auto &variable) {
  field(variable.name, variable.space, variable.size, variable.alignment, variable.initialBytes,
        variable.relocations);
}
void transfer(auto &field, Is<Module> auto &module) {
  field(module.language, module.kernels, module.variables, module.addressedFunctions, module.tag,
        module.code);
}

} // namespace records

namespace {

constexpr std::string_view nvidiaMagic = "\x50\xed\x55\xba";
constexpr records::Format format{.magic = "\x89HEDDLE\n",
                                 .version = 1,
                                 .subject = "the program's device code",
                                 .remedy = "rebuild it with `heddle cc`"};

void refuseNvcc(std::string_view bytes) {
  if (isBuiltByNvcc(bytes))
    unsupported("device code that was built by nvcc", "rebuild it from source with `heddle cc`");
}

records::Header readHeader(std::string_view bytes) {
  refuseNvcc(bytes);
  return format.readHeader(bytes);
}

void validate(const Module &module) {
  format.require(module.language <= Module::Language::KernelForm, "its language is unknown");
  for (const KernelDescription &kernel : module.kernels)
    for (const Parameter &parameter : kernel.parameters)
      format.require(fits(parameter.offset, parameter.size, kernel.argumentBytes),
                     "a parameter lies outside its kernel's arguments");
  for (const Variable &variable : module.variables) {
    format.require(variable.space <= Variable::Space::Surface && variable.hasValidLayout(),
                   "a variable's description is wrong");
    format.require(variable.hasValidRelocations(module.variables.size()),
                   "an address in a variable is wrong");
  }
}

} // namespace

std::string writeContainer(const Module &module) { return format.write(module); }

bool isContainer(const void *start) {
  // Foreign bytes may be few, so read no further than they look like ours.
  return std::mismatch(format.magic.begin(), format.magic.end(), static_cast<const char *>(start))
             .first == format.magic.end();
}

std::string_view containerAt(const void *start) {
  const char *bytes = static_cast<const char *>(start);
  const records::Header header =
      readHeader({bytes, isContainer(start) ? records::headerBytes : nvidiaMagic.size()});
  format.require(header.bodyBytes < std::uint64_t{1} << 32, "its length is wrong");
  return {bytes, records::headerBytes + header.bodyBytes};
}

Module readContainer(std::string_view bytes) {
  refuseNvcc(bytes);
  auto module = format.read<Module>(bytes);
  validate(module);
  return module;
}

bool isBuiltByNvcc(std::string_view bytes) { return bytes.starts_with(nvidiaMagic); }

Digest containerDigest(std::string_view bytes) { return readHeader(bytes).digest; }

} // namespace heddle
