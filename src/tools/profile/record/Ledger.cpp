#include "tools/profile/record/Ledger.h"

#include "support/Digest.h"
#include "support/File.h"
#include "support/Ranks.h"
#include "support/Rounding.h"
#include "support/Text.h"
#include "tools/profile/record/FilePages.h"
#include "tools/profile/record/Packing.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace heddle::profile {

namespace fs = std::filesystem;

namespace {

constexpr const char *extension = ".ledger";
constexpr std::size_t statusBytes = 4096;
constexpr std::size_t leastGrowth = std::size_t{1} << 16;
constexpr std::size_t slotAlignment = 64;

/// An entry's number, version and Run follow it.
struct Slot {
  static constexpr std::uint64_t usual = 0x7265'6764'656C'6821;
  std::uint64_t mark = usual;
  std::uint64_t bytes = 0;
  Digest digest;
};

/// Calls `visit` with each ledger and its process.
void forEachLedger(const fs::path &folder, const auto &visit) {
  std::error_code error;
  for (const fs::path &file : fs::directory_iterator(folder, error))
    if (file.extension() == extension)
      visit(File::open(file, O_RDONLY),
            parseInteger<int>(split(file.filename().native(), "-").front()).value_or(0));
}

void readStatus(const File &file, Status &status) {
  std::ignore = pread(file.descriptor(), static_cast<void *>(&status), sizeof status, 0);
}

void addEntries(std::string_view bytes, Run &run) {
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string_view>> latest;
  bool isDamaged = false;
  for (std::size_t at = statusBytes; at + sizeof(Slot) <= bytes.size(); at += slotAlignment) {
    std::string_view rest = bytes.substr(at);
    Slot slot;
    if (!unpack(rest, slot) || slot.mark != Slot::usual)
      continue;
    std::string_view body = rest.substr(0, slot.bytes);
    std::uint64_t number = 0;
    std::uint64_t version = 0;
    if (Digest::of(body) != slot.digest || !unpack(body, number) || !unpack(body, version))
      isDamaged = true;
    else if (version > latest[number].first)
      latest[number] = {version, body};
  }
  for (const auto &[number, entry] : latest)
    if (const std::optional<Run> part = unpacked<Run>(entry.second))
      run += *part;
    else
      isDamaged = true;
  if (isDamaged)
    ++run.limits["the record of counts is damaged, so the last of them may be missing"];
}

} // namespace

LedgerWriter::LedgerWriter(fs::path file) : file(std::move(file)) {
  const std::span<char> first = allocate(statusBytes);
  ownStatus = first.empty() ? new Status : new (first.data()) Status;
  if (first.empty())
    this->file.clear(); // An entry must not take the place of the status.
}

std::span<char> LedgerWriter::allocate(std::size_t bytes) {
  if (room.size() < bytes)
    room = appendPages(file, roundUp(bytes, leastGrowth));
  if (room.empty())
    return {};
  return std::exchange(room, room.subspan(bytes)).first(bytes);
}

void LedgerWriter::write(Entry &entry) {
  packed.clear();
  pack(packed, entry.number);
  pack(packed, ++entry.version);
  pack(packed, entry.run);
  const std::size_t needed = roundUp(sizeof(Slot) + packed.size(), slotAlignment);
  if (entry.slots.size() < 2 * needed)
    entry.slots = allocate(2 * std::max(needed, entry.slots.size()));
  if (entry.slots.empty()) {
    ++ownStatus->lostWrites;
    return;
  }
  char *const place = entry.slots.data() + (entry.version % 2 * entry.slots.size() / 2);
  const Slot slot{.bytes = packed.size(), .digest = Digest::of(packed)};
  std::memcpy(place, &slot, sizeof slot);
  std::ranges::copy(packed, place + sizeof slot);
}

fs::path newLedgerIn(const fs::path &folder) {
  noteRankIn(folder);
  // A process keeps its id when it becomes another program.
  return folder / fmt::format("{}-{}{}", getpid(),
                              std::chrono::steady_clock::now().time_since_epoch().count(),
                              extension);
}

std::map<int, Run> readLedgers(const fs::path &folder) {
  std::map<int, Run> runs;
  forEachLedger(folder, [&](const File &file, int process) {
    Run &run = runs[process];
    const std::string bytes = file.read().value_or("");
    addEntries(bytes, run);
    Status status;
    readStatus(file, status);
    if (status.progress.blocks != 0)
      ++run.limits["launches that had not ended when their process did are not counted"];
    if (status.lostWrites != 0 || bytes.empty())
      ++run.limits["the folder for temporary files was full, so some of the run is missing"];
  });
  return runs;
}

Pace readPace(const fs::path &folder) {
  Pace pace;
  forEachLedger(folder, [&](const File &file, int process) {
    Status status;
    readStatus(file, status);
    pace.grids += status.grids;
    if (status.progress.blocks != 0 && kill(process, 0) == 0) {
      pace.blocks += status.progress.blocks;
      pace.blocksDone += status.progress.blocksDone;
    }
  });
  return pace;
}

} // namespace heddle::profile
