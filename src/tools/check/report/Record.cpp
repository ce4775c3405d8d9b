#include "tools/check/report/Record.h"

#include "support/Digest.h"
#include "support/Ranks.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json &form, const std::optional<Value> &value) {
    form = value ? json(*value) : json();
  }
  static void from_json(const json &form, std::optional<Value> &value) {
    value = form.is_null() ? std::nullopt : std::optional(form.get<Value>());
  }
};

namespace heddle::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, function, file, line, column, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuThread, block, thread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, role, detail, frames, within, isOnHost, thread, invocation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bug, kind, kernel, object, message, advice, locations, context,
                                   offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, type, text, bug, isSuspicion, process)

namespace fs = std::filesystem;

namespace {

constexpr const char *eventsName = "events-1"; // With the format's version.
constexpr const char *countsName = "counts-1";
constexpr std::size_t maxCountBytes = std::size_t{256} << 20;
constexpr std::size_t guardBytes = std::size_t{1} << 20;

/// A cache line, which workers that count other bugs leave alone.
struct Slot {
  static constexpr std::uint64_t guard = 0x9E3779B97F4A7C15;
  std::array<std::uint64_t, 3> before{guard, guard, guard};
  std::uint64_t count = 0;
  std::array<std::uint64_t, 4> after{guard, guard, guard, guard};

  [[nodiscard]] bool isIntact() const { return before == Slot().before && after == Slot().after; }
};
static_assert(sizeof(Reporter::Count) == sizeof(Slot::count) &&
              Reporter::Count::is_always_lock_free);

/// The event follows it in MessagePack, which unlike JSON carries any bytes.
struct Header {
  static constexpr std::string_view mark = "\nheddle:";
  std::array<char, mark.size()> start{};
  std::uint64_t slot = 0; ///< Its offset.
  std::uint64_t bytes = 0;
  Digest digest;
};

template <typename Plain>
std::string_view bytesOf(const Plain &plain) {
  return {reinterpret_cast<const char *>(&plain), sizeof plain};
}

/// Returns where the bytes went. One write, so that those of two processes never mix.
std::optional<std::uint64_t> append(const fs::path &path, std::string_view bytes) {
  const File file = File::open(path, O_WRONLY | O_APPEND);
  if (!file || ::write(file.descriptor(), bytes.data(), bytes.size()) != std::ssize(bytes))
    return std::nullopt;
  return lseek(file.descriptor(), 0, SEEK_CUR) - bytes.size();
}

std::optional<Event> decode(const Header &header, std::string_view bytes) {
  if (bytesOf(header.start) != Header::mark || Digest::of(bytes) != header.digest)
    return std::nullopt;
  try {
    auto event = nlohmann::json::from_msgpack(bytes).get<Event>();
    if (static_cast<std::size_t>(event.bug.kind) < kindTexts().size())
      return event;
  } catch (const nlohmann::json::exception &) { // NOLINT(bugprone-empty-catch): it is damage.
  }
  return std::nullopt;
}

File create(const fs::path &path) {
  writeFile(path, "");
  return File::open(path, O_RDONLY);
}

} // namespace

RecordWriter::RecordWriter(fs::path folder) : folder(std::move(folder)) {
  noteRankIn(this->folder);
  const File file = File::open(this->folder / countsName, O_RDWR);
  void *range = file ? mmap(nullptr, maxCountBytes + 2 * guardBytes, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                     : MAP_FAILED;
  if (range == MAP_FAILED)
    return;
  // What lies past the file's end faults too, until the file grows into it.
  void *mapping = mmap(static_cast<std::byte *>(range) + guardBytes, maxCountBytes,
                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.descriptor(), 0);
  if (mapping != MAP_FAILED)
    counts = static_cast<std::byte *>(mapping);
}

Reporter::Count *RecordWriter::write(const Event &event) {
  const std::optional slot = counts ? append(folder / countsName, bytesOf(Slot())) : std::nullopt;
  if (!slot || *slot % sizeof(Slot) != 0 || *slot >= maxCountBytes)
    return nullptr;
  std::string body;
  nlohmann::json::to_msgpack(event, body);
  Header header{{}, *slot, body.size(), Digest::of(body)};
  std::ranges::copy(Header::mark, header.start.begin());
  if (!append(folder / eventsName, std::string(bytesOf(header)) + body))
    return nullptr;
  return reinterpret_cast<Reporter::Count *>(counts + *slot + offsetof(Slot, count));
}

RecordReader::RecordReader()
    : eventFile(create(folder() / eventsName)), countFile(create(folder() / countsName)) {}

std::span<const Event> RecordReader::readNews() {
  std::array<char, 1 << 14> buffer{};
  for (ssize_t got = 0; (got = read(eventFile.descriptor(), buffer.data(), buffer.size())) > 0;)
    unread.append(buffer.data(), got);

  const std::size_t known = events.size();
  std::string_view rest = unread;
  for (Header header; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    const std::string_view body = rest.substr(sizeof header, header.bytes);
    if (std::optional<Event> event = decode(header, body)) {
      events.push_back(std::move(*event));
      slots.push_back(header.slot);
      rest.remove_prefix(sizeof header + body.size());
      continue;
    }
    // It is still being written, unless another follows: then a kill or a full disk has torn it.
    const std::size_t next = rest.find(Header::mark, 1);
    if (next == std::string_view::npos)
      break;
    isDamaged = true;
    rest.remove_prefix(next);
  }
  unread.erase(0, unread.size() - rest.size());
  return std::span(events).subspan(known);
}

std::vector<Event> RecordReader::finish() {
  readNews();
  std::vector<Event> all = events;
  const auto addLimit = [&](int process, const char *text) {
    all.push_back({.type = Event::Type::Limit, .text = text, .process = process});
  };
  for (std::size_t index = 0; index < events.size(); ++index) {
    Slot slot;
    const bool isIntact = pread(countFile.descriptor(), &slot, sizeof slot,
                                static_cast<off_t>(slots[index])) == sizeof slot &&
                          slot.isIntact();
    all[index].count = isIntact ? slot.count : events[index].isSuspicion ? 0 : 1;
    if (!isIntact)
      addLimit(events[index].process,
               "the program overwrote some of the checker's counts, which are given as 1");
  }
  if (isDamaged || !unread.empty())
    addLimit(events.empty() ? 0 : events.back().process,
             "the record of findings is damaged, so some may be missing");
  return all;
}

} // namespace heddle::check
