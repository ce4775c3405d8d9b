#include "support/Host.h"

#include "support/File.h"
#include "support/Ranks.h"
#include "support/Text.h"

#include <algorithm>
#include <array>
#include <cpuid.h>
#include <sched.h>

namespace heddle {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> wordsOf(const fs::path &file) {
  return split(tryReadFile(file).value_or(""), " \n");
}

/// Version 2 of control groups keeps "QUOTA PERIOD" in one file, and version 1 in two. Where there
/// is no limit, the quota is "max" or -1.
std::optional<unsigned> quotaOfGroup(const fs::path &group, bool unified) {
  std::vector<std::string> words = wordsOf(group / (unified ? "cpu.max" : "cpu.cfs_quota_us"));
  if (!unified)
    std::ranges::move(wordsOf(group / "cpu.cfs_period_us"), std::back_inserter(words));
  if (words.size() != 2)
    return std::nullopt;
  std::uint64_t quota = parseInteger<std::uint64_t>(words[0]).value_or(0);
  std::uint64_t period = parseInteger<std::uint64_t>(words[1]).value_or(0);
  if (quota == 0 || period == 0)
    return std::nullopt;
  return (quota + period - 1) / period;
}

unsigned affinityCount(pid_t process) {
  std::array<cpu_set_t, 8> mask{}; // Linux supports at most 8192 CPUs.
  sched_getaffinity(process, sizeof mask, mask.data());
  return std::max(CPU_COUNT_S(sizeof mask, mask.data()), 1);
}

struct CpuidLeaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

  explicit CpuidLeaf(unsigned leaf, unsigned subleaf = 0) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }
};

} // namespace

std::optional<unsigned> cpuQuota(const fs::path &root) {
  std::optional<unsigned> tightest;
  for (const std::string &line : split(tryReadFile(root / "proc/self/cgroup").value_or(""), "\n")) {
    // Each line is "ID:CONTROLLERS:/PATH", and version 2's has no controllers.
    std::size_t first = line.find(':');
    std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos)
      continue;
    std::vector<std::string> controllers = split(line.substr(first + 1, second - first - 1), ",");
    bool unified = controllers.empty();
    if (!unified && std::ranges::count(controllers, "cpu") == 0)
      continue;
    // A container may see its own group as the mount's top, so the walk ends there.
    fs::path group = root / "sys/fs/cgroup";
    for (const fs::path &part : fs::path(line.substr(second + 1))) {
      group /= part.is_absolute() ? (unified ? "" : "cpu") : part;
      if (std::optional<unsigned> quota = quotaOfGroup(group, unified))
        tightest = std::min(*quota, tightest.value_or(*quota));
    }
  }
  return tightest;
}

unsigned usableCpuCount() {
  const Rank rank = Rank::fromEnvironment();
  const unsigned own = affinityCount(0);
  // However the launcher has bound its ranks, together they have its own CPUs.
  const unsigned all =
      rank.countOnMachine > 1 ? std::max(own, affinityCount(rank.launcher())) : own;
  return std::clamp(std::min(all, cpuQuota().value_or(all)) / rank.countOnMachine, 1U, own);
}

std::optional<std::size_t> cacheBytesOf(unsigned threads, const fs::path &root) {
  for (const char *level : {"index3", "index2"}) {
    const fs::path cache = root / "sys/devices/system/cpu/cpu0/cache" / level;
    // These are like "32768K" and "0-7,64-71".
    const std::vector<std::string> size = split(tryReadFile(cache / "size").value_or(""), "K\n");
    unsigned sharers = 0;
    for (const std::string &range :
         split(tryReadFile(cache / "shared_cpu_list").value_or(""), ",\n")) {
      const std::size_t dash = range.find('-');
      sharers += 1 + parseInteger<unsigned>(range.substr(dash + 1)).value_or(0) -
                 parseInteger<unsigned>(range.substr(0, dash)).value_or(0);
    }
    if (size.size() == 1 && sharers != 0)
      if (const std::optional kibibytes = parseInteger<std::size_t>(size.front()))
        return *kibibytes * 1024 * ((threads + sharers - 1) / sharers);
  }
  return std::nullopt;
}

bool hostSupports(Isa isa) {
  __builtin_cpu_init(); // We may run before the constructor that does this.
  switch (isa) {
  case Isa::Avx512:
    return __builtin_cpu_supports("x86-64-v4");
  case Isa::Avx2:
    return __builtin_cpu_supports("x86-64-v3");
  case Isa::Sse4:
    return __builtin_cpu_supports("x86-64-v2");
  case Isa::Native:
    break;
  }
  return true;
}

const std::string &hostCpuIdentity() {
  // Never destroyed: programs launch kernels from their own static destructors.
  static const std::string *identity = [] {
    // The vendor, the model and the features, without the fields that differ from core to core.
    CpuidLeaf vendor(0), basic(1), extended(7), extendedMore(7, 1), amd(0x80000001);
    std::string text;
    for (unsigned word : {vendor.ebx, basic.eax, basic.ecx, basic.edx, extended.ebx, extended.ecx,
                          extended.edx, extendedMore.eax, extendedMore.edx, amd.ecx})
      text += std::to_string(word) + ' ';
    // The operating system may leave the wider registers off.
    for (Isa isa : {Isa::Avx512, Isa::Avx2})
      text += hostSupports(isa) ? '1' : '0';
    return new std::string(text);
  }();
  return *identity;
}

} // namespace heddle
