// Hands a debugger the sources that are in no file, such as OpenCL's and NVRTC's strings. gdb does
// not read those in DWARF, so its extension writes them to a folder that stands for
// /heddle-sources.
//
// Before:
//   !DIFile(filename: "program.cl", directory: ".", source: "kernel void ...")
// After:
//   !DIFile(filename: "program.cl", directory: "/heddle-sources/9f3c...")
//   @__heddle_sources = "9f3c.../program.cl\00kernel void ...\00"

#include "compiler/debug/Debugging.h"
#include "support/File.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace heddle {
namespace {

namespace fs = std::filesystem;

bool isOnDisk(const DIFile &file) {
  const fs::path path = fs::path(file.getDirectory().str()) / file.getFilename().str();
  std::error_code absent;
  return path.is_absolute() && fs::is_regular_file(path, absent) &&
         tryReadFile(path) == file.getSource()->str();
}

/// As much of the name as leads down from a folder.
std::string confined(StringRef name) {
  if (name == "<source>") // OpenCL's, which nobody would like to type.
    return "program.cl";
  fs::path kept;
  for (const fs::path &part : fs::path(name.str()).relative_path())
    if (part == "..")
      kept.clear();
    else if (!part.empty() && part != ".")
      kept /= part;
  return kept.empty() ? "source" : kept;
}

} // namespace

GlobalVariable &exportSources(llvm::Module &code) {
  SetVector<DIFile *> files;
  for (const Function &function : code) {
    if (const DISubprogram *source = function.getSubprogram())
      files.insert(source->getFile());
    for (const Instruction &instruction : instructions(function))
      if (const DILocation *place = instruction.getDebugLoc().get())
        files.insert(place->getFile());
  }

  LLVMContext &context = code.getContext();
  std::string list;
  for (DIFile *file : files) {
    if (!file || !file->getSource() || isOnDisk(*file))
      continue;
    std::string text = file->getSource()->str();
    std::ranges::replace(text, '\0', ' ');
    const std::string folder = utohexstr(xxh3_64bits(text), true);
    const std::string name = confined(file->getFilename());
    list.append(folder).append("/").append(name).append(1, '\0').append(text).append(1, '\0');
    file->replaceOperandWith(0, MDString::get(context, name));
    file->replaceOperandWith(1, MDString::get(context, "/heddle-sources/" + folder));
  }
  Constant *bytes = ConstantDataArray::getString(context, list);
  return *new GlobalVariable(code, bytes->getType(), true, GlobalValue::InternalLinkage, bytes,
                             "__heddle_sources");
}

} // namespace heddle
