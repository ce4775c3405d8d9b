// Turns an object file into a shared object. Starting a linker takes longer than compiling a short
// kernel, so an object that needs nothing from outside is laid out here. The rest go to ld.lld.
//
// The sections keep their numbers, and so gdb and perf find symbols and frames as usual.

#include "compiler/cpu/Lowering.h"
#include "support/Error.h"
#include "support/File.h"
#include "support/Installation.h"
#include "support/Process.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/BinaryFormat/Magic.h>

#include <dlfcn.h>
#include <gnu/lib-names.h>

using namespace llvm;
using namespace llvm::ELF;

namespace heddle {
namespace {

class Layout {
public:
  explicit Layout(StringRef object)
      : object(object), header(itemsAt<Elf64_Ehdr>(0, sizeof header).front()),
        sections(itemsAt<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr))) {
    for (const Elf64_Shdr &section : sections) {
      if (section.sh_type == SHT_SYMTAB) {
        symbols = itemsAt<Elf64_Sym>(section.sh_offset, section.sh_size);
        symbolNames = &object.data()[sections[section.sh_link].sh_offset];
      } else if (section.sh_type == SHT_RELA) {
        for (const Elf64_Rela &entry : itemsAt<Elf64_Rela>(section.sh_offset, section.sh_size))
          relocations.emplace_back(&sections[section.sh_info], entry);
      }
    }
  }

  [[nodiscard]] bool isPossible() const {
    const auto isPlain = [](const Elf64_Shdr &section) {
      return section.sh_type != SHT_NOBITS && section.sh_addralign <= pageBytes;
    };
    const auto isOurs = [&](const Relocation &relocation) {
      const Elf64_Rela &entry = relocation.second;
      const unsigned home = symbols[entry.getSymbol()].st_shndx;
      return home != SHN_UNDEF && home < sections.size() &&
             (isRelative(entry) || isLeftToLoader(relocation));
    };
    return header.e_machine == EM_X86_64 && !sections.empty() && all_of(sections, isPlain) &&
           all_of(relocations, isOurs);
  }

  std::string write();

private:
  using Relocation = std::pair<const Elf64_Shdr *, Elf64_Rela>;

  static constexpr std::uint64_t pageBytes = 4096;

  static bool isWritable(const Elf64_Shdr &section) { return (section.sh_flags & SHF_WRITE) != 0; }
  static bool isRelative(const Elf64_Rela &entry) {
    return entry.getType() == R_X86_64_PC32 || entry.getType() == R_X86_64_PLT32;
  }
  /// Whether the dynamic linker has to add the address that it chose.
  static bool isLeftToLoader(const Relocation &relocation) {
    return relocation.second.getType() == R_X86_64_64 && isWritable(*relocation.first);
  }

  template <typename Item>
  [[nodiscard]] std::vector<Item> itemsAt(std::uint64_t offset, std::uint64_t bytes) const {
    std::vector<Item> items(bytes / sizeof(Item));
    std::copy_n(&object.data()[offset], bytes, reinterpret_cast<char *>(items.data()));
    return items;
  }

  std::uint64_t reserve(std::uint64_t bytes, std::uint64_t alignment = 8) {
    const std::uint64_t offset = alignTo(file.size(), std::max<std::uint64_t>(alignment, 1));
    file.resize(offset + bytes);
    return offset;
  }
  template <typename Item>
  void put(std::uint64_t offset, ArrayRef<Item> items) {
    std::copy_n(reinterpret_cast<const char *>(items.data()), items.size() * sizeof(Item),
                &file[offset]);
  }
  template <typename Item>
  std::uint64_t append(ArrayRef<Item> items) {
    const std::uint64_t offset = reserve(items.size() * sizeof(Item));
    put(offset, items);
    return offset;
  }

  void copySections(std::uint64_t flags);
  [[nodiscard]] std::vector<Elf64_Rela> relocate();
  [[nodiscard]] Elf64_Phdr describeFrames();

  StringRef object;
  Elf64_Ehdr header;
  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;
  const char *symbolNames = nullptr;
  std::vector<Relocation> relocations;
  std::string file;
};

/// Those with just these of the flags for loading and writing. An address is the offset in the
/// file, but for writable sections, which move on by a page so as to have their own.
void Layout::copySections(std::uint64_t flags) {
  for (Elf64_Shdr &section : sections) {
    if ((section.sh_flags & (SHF_ALLOC | SHF_WRITE)) != flags)
      continue;
    if (is_contained({SHT_NULL, SHT_RELA, SHT_GROUP}, section.sh_type)) {
      section = {};
      continue;
    }
    // A word of zeros ends the table of frames.
    const std::uint64_t end = section.sh_type == SHT_X86_64_UNWIND ? 4 : 0;
    const std::uint64_t offset = reserve(section.sh_size + end, section.sh_addralign);
    put(offset, arrayRefFromStringRef(object.substr(section.sh_offset, section.sh_size)));
    section.sh_offset = offset;
    section.sh_flags &= ~std::uint64_t{SHF_GROUP};
    if ((flags & SHF_ALLOC) != 0)
      section.sh_addr = offset + (isWritable(section) ? pageBytes : 0);
  }
}

/// Returns what is left to the dynamic linker.
std::vector<Elf64_Rela> Layout::relocate() {
  for (Elf64_Sym &symbol : symbols)
    if (symbol.st_shndx < sections.size())
      symbol.st_value += sections[symbol.st_shndx].sh_addr;

  std::vector<Elf64_Rela> left;
  for (const Relocation &relocation : relocations) {
    const auto &[section, entry] = relocation;
    const std::uint64_t place = section->sh_addr + entry.r_offset;
    const std::uint64_t target = symbols[entry.getSymbol()].st_value + entry.r_addend;
    if (isLeftToLoader(relocation))
      left.push_back({place, R_X86_64_RELATIVE, static_cast<std::int64_t>(target)});
    else
      put<std::uint32_t>(section->sh_offset + entry.r_offset,
                         {static_cast<std::uint32_t>(target - place)});
  }
  return left;
}

/// An .eh_frame_hdr with no index, which unwinders can do without.
Elf64_Phdr Layout::describeFrames() {
  using namespace dwarf;
  const auto frames = std::ranges::find(sections, SHT_X86_64_UNWIND, &Elf64_Shdr::sh_type);
  if (frames == sections.end())
    return {};
  const std::uint64_t at = reserve(8);
  put<std::uint8_t>(at, {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_omit, DW_EH_PE_omit});
  put<std::uint32_t>(at + 4, {static_cast<std::uint32_t>(frames->sh_addr - (at + 4))});
  return {PT_GNU_EH_FRAME, PF_R, at, at, at, 8, 8, 4};
}

std::string Layout::write() {
  std::array<Elf64_Phdr, 5> segments{};
  reserve(sizeof header);
  header.e_phoff = reserve(sizeof segments);
  copySections(SHF_ALLOC);
  const Elf64_Phdr frames = describeFrames();

  // The image is the one symbol, and so the hash table has one bucket.
  const std::string names = '\0' + std::string(abi::imageSymbol) + '\0';
  const std::uint64_t namesAt = append(arrayRefFromStringRef(names));
  const std::uint64_t hashAt = append<Elf64_Word>({1, 2, 1, 0, 0});
  const std::uint64_t exportsAt = reserve(2 * sizeof(Elf64_Sym));
  const std::uint64_t leftBytes = count_if(relocations, isLeftToLoader) * sizeof(Elf64_Rela);
  const std::uint64_t leftAt = reserve(leftBytes);
  const std::uint64_t codeEnd = file.size();

  copySections(SHF_ALLOC | SHF_WRITE);
  const std::uint64_t dynamicAt = append<Elf64_Dyn>({{DT_HASH, {hashAt}},
                                                     {DT_SYMTAB, {exportsAt}},
                                                     {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                                     {DT_STRTAB, {namesAt}},
                                                     {DT_STRSZ, {names.size()}},
                                                     {DT_RELA, {leftAt}},
                                                     {DT_RELASZ, {leftBytes}},
                                                     {DT_RELAENT, {sizeof(Elf64_Rela)}},
                                                     {DT_NULL, {0}}});
  const auto writableFrom = [&](Elf64_Word type, std::uint64_t at, std::uint64_t alignment) {
    const std::uint64_t bytes = file.size() - at;
    return Elf64_Phdr{type,           PF_R | PF_W, at,    at + pageBytes,
                      at + pageBytes, bytes,       bytes, alignment};
  };
  segments = {Elf64_Phdr{PT_LOAD, PF_R | PF_X, 0, 0, 0, codeEnd, codeEnd, pageBytes},
              writableFrom(PT_LOAD, codeEnd, pageBytes), writableFrom(PT_DYNAMIC, dynamicAt, 8),
              Elf64_Phdr{PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 0}, frames};

  copySections(0);
  put<Elf64_Rela>(leftAt, relocate());
  put<Elf64_Sym>(std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type)->sh_offset, symbols);
  for (Elf64_Sym symbol : symbols)
    if (StringRef(&symbolNames[std::exchange(symbol.st_name, 1)]) == abi::imageSymbol)
      put<Elf64_Sym>(exportsAt + sizeof symbol, symbol);

  header.e_type = ET_DYN;
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_phnum = segments.size();
  header.e_shoff = append<Elf64_Shdr>(sections);
  put<Elf64_Ehdr>(0, header);
  put<Elf64_Phdr>(header.e_phoff, segments);
  return std::move(file);
}

/// The file of a system library that this process has loaded.
std::string pathOfLoaded(const char *soname, const char *function) {
  const std::unique_ptr<void, int (*)(void *)> library(dlopen(soname, RTLD_LAZY), dlclose);
  Dl_info found{};
  return library && dladdr(dlsym(library.get(), function), &found) != 0 ? found.dli_fname : soname;
}

/// What a CPU has no instruction for, such as fma on an old one, becomes a call of one of these.
/// The last is the dynamic linker, for the thread-local variable of code for a debugger.
/// They are found as the compiler is loaded: later, a thread that waits for a kernel may be holding
/// the dynamic linker's lock.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::array systemLibraries{
    pathOfLoaded(LIBM_SO, "fma"), pathOfLoaded(LIBGCC_S_SO, "_Unwind_Resume"),
    pathOfLoaded(LIBC_SO, "memcpy"), pathOfLoaded(LIBC_SO, "__tls_get_addr")};

} // namespace

std::string linkSharedObject(StringRef object) {
  if (Layout layout(object); layout.isPossible())
    return layout.write();

  // No folder need be writable.
  const File input = File::inMemory("kernel.o", object);
  const ProcessResult result =
      runProcess({installation::linkerPath(), "-shared", "--threads=1", "--eh-frame-hdr", "-z",
                  "now", "-z", "defs", "-o", "-", input.procPath(), "--as-needed",
                  systemLibraries[0], systemLibraries[1], systemLibraries[2], systemLibraries[3]});
  if (result.status != 0 || identify_magic(result.output) != file_magic::elf_shared_object)
    internalError("a kernel does not link: " + result.output);
  return result.output;
}

} // namespace heddle
