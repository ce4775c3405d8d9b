#include "frontend/ptx/LineTable.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

using llvm::DILocation;
using llvm::StringRef;

namespace heddle::ptx {

LineTable::LineTable(llvm::Module &code, const Source &source, const SourceFiles &files)
    : source(source), files(files), builder(code),
      // Where it names no source, a debugger shows the text itself.
      ptxFile(builder.createFile(source.place.file, "", std::nullopt,
                                 files.empty() ? std::optional(source.text) : std::nullopt)) {
  for (StringRef rest = source.text; !rest.empty(); rest = rest.split('\n').second)
    lineStarts.push_back(rest.begin());
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, ptxFile, "heddle", true, "", 0, "",
                            llvm::DICompileUnit::LineTablesOnly);
}

void LineTable::beginFunction(llvm::Function &function, StringRef name) {
  subprogram = builder.createFunction(
      ptxFile, name, "", ptxFile, lineOf(name),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), lineOf(name),
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  function.setSubprogram(subprogram);
  noted = nullptr;
  latest.clear();
}

void LineTable::note(const Location &location) {
  DILocation *caller = nullptr;
  if (location.inlinedAt) {
    const auto known = latest.find(*location.inlinedAt);
    caller = known != latest.end() ? known->second : nullptr;
    // LLVM walks such chains recursively.
    unsigned depth = 0;
    for (const DILocation *link = caller; link; link = link->getInlinedAt())
      ++depth;
    if (!caller || depth >= maxNesting)
      caller = locate(*location.inlinedAt, nullptr, location.text);
  }
  noted = latest[location.point] = locate(location.point, caller, location.text);
}

DILocation *LineTable::placeOf(StringRef text) const {
  return noted ? noted : DILocation::get(subprogram->getContext(), lineOf(text), 0, subprogram);
}

unsigned LineTable::lineOf(StringRef text) const {
  return llvm::upper_bound(lineStarts, text.begin()) - lineStarts.begin();
}

DILocation *LineTable::locate(const Location::Point &point, DILocation *inlinedAt, StringRef text) {
  const auto file = files.find(point.file);
  if (file == files.end())
    source.invalid(text, fmt::format("no .file has the number {}", point.file));
  return DILocation::get(
      subprogram->getContext(), point.line, point.column,
      builder.createLexicalBlockFile(subprogram, builder.createFile(file->second, "")), inlinedAt);
}

} // namespace heddle::ptx
