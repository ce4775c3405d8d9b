#include "tools/check/mpi/Imports.h"

#include "tools/check/host/Region.h"

#include <algorithm>
#include <map>
#include <span>
#include <sys/mman.h>

namespace heddle::check::mpi {
namespace {

const Elf64_Phdr *segmentOf(const Loaded &loaded, Elf64_Word type) {
  const auto found = std::ranges::find(loaded.segments, type, &Elf64_Phdr::p_type);
  return found != loaded.segments.end() ? &*found : nullptr;
}

void store(const Loaded &loaded, Elf64_Addr offset, void *function) {
  auto *const slot = reinterpret_cast<void **>(loaded.bias + offset);
  const std::span page = pagesAround(std::as_writable_bytes(std::span(slot, 1)));
  // The loader has made the whole pages of this segment read-only.
  const Elf64_Phdr *sealed = segmentOf(loaded, PT_GNU_RELRO);
  const bool isSealed = sealed != nullptr && offset >= sealed->p_vaddr &&
                        offset < (sealed->p_vaddr + sealed->p_memsz) / page.size() * page.size();
  if (*slot == function ||
      (isSealed && mprotect(page.data(), page.size(), PROT_READ | PROT_WRITE) != 0))
    return;
  *slot = function;
  if (isSealed)
    mprotect(page.data(), page.size(), PROT_READ);
}

} // namespace

std::vector<Loaded> Loaded::all() {
  std::vector<Loaded> list;
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *list) {
        static_cast<std::vector<Loaded> *>(list)->push_back(
            {info->dlpi_name,
             info->dlpi_addr,
             {info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum}});
        return 0;
      },
      &list);
  return list;
}

std::uint64_t Loaded::generation() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *count) {
        *static_cast<std::uint64_t *>(count) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

void Loaded::redirect(const std::function<void *(std::string_view)> &replacementOf) const {
  const Elf64_Phdr *dynamic = segmentOf(*this, PT_DYNAMIC);
  if (dynamic == nullptr)
    return;
  std::map<Elf64_Sxword, Elf64_Xword> values;
  for (const auto *entry = reinterpret_cast<const Elf64_Dyn *>(bias + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry)
    values[entry->d_tag] = entry->d_un.d_val;
  // The loader adds the bias to these only where it may write them.
  const auto addressOf = [&](Elf64_Sxword tag) {
    return values[tag] + (values[tag] < bias ? bias : 0);
  };
  const auto *const symbols = reinterpret_cast<const Elf64_Sym *>(addressOf(DT_SYMTAB));
  const auto *const names = reinterpret_cast<const char *>(addressOf(DT_STRTAB));

  for (const auto &[table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    for (const Elf64_Rela &relocation :
         std::span(reinterpret_cast<const Elf64_Rela *>(addressOf(table)),
                   values[bytes] / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
        continue;
      const Elf64_Sym &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx != SHN_UNDEF)
        continue;
      if (void *const function = replacementOf(names + symbol.st_name))
        store(*this, relocation.r_offset, function);
    }
  }
}

} // namespace heddle::check::mpi
