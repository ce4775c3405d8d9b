#include "tools/check/mpi/Loan.h"

#include "tools/check/Reporter.h"
#include "tools/check/host/Shadows.h"
#include "tools/check/host/Transfers.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::check::mpi {
namespace {

using device::Operand;

constexpr std::size_t maxRuns = std::size_t{1} << 24;

struct KnownTypes {
  std::mutex mutex;
  std::map<Word, std::optional<std::vector<Run>>> runs;
};

KnownTypes &knownTypes() {
  static auto *const types = new KnownTypes;
  return *types;
}

CheckedDevice *ownerOf(Word address) {
  const auto *const pointer = reinterpret_cast<const void *>(address);
  for (CheckedDevice *device : CheckedDevice::all())
    if (device->objects.wholeAt(pointer) != device->objects.hostMemory ||
        device->objects.reserves(pointer))
      return device;
  return nullptr;
}

/// Joins equal boxes that lie a constant step apart, along one dimension that they lack.
void fold(std::vector<Operand> &boxes, std::size_t device::Extent::*count,
          std::size_t device::Pitch::*pitch) {
  std::vector<Operand> folded;
  for (const Operand &box : boxes) {
    if (!folded.empty()) {
      Operand &last = folded.back();
      const std::size_t distance = addressOf(box.start) - addressOf(last.start);
      const bool isAlike =
          last.extent.bytes == box.extent.bytes &&
          (count == &device::Extent::rows ||
           (last.extent.rows == box.extent.rows && last.pitch.row == box.pitch.row));
      if (isAlike && last.extent.*count == 1)
        last.pitch.*pitch = distance;
      if (isAlike && distance == last.extent.*count * last.pitch.*pitch) {
        ++(last.extent.*count);
        continue;
      }
    }
    folded.push_back(box);
  }
  boxes = std::move(folded);
}

} // namespace

void Loan::add(Use use, Word buffer, std::ptrdiff_t count, Word type, std::ptrdiff_t first) {
  if (count <= 0 || library->isInPlace(buffer))
    return;
  const Layout layout = library->layoutOf(type);
  const Word start = buffer + (first * layout.extent);
  if (layout.bytes <= 0 || ownerOf(start + layout.hull.begin) == nullptr)
    return;
  if (layout.hull.end - layout.hull.begin == layout.bytes &&
      (count == 1 || layout.extent == layout.bytes))
    return addBytes(use, start + layout.hull.begin, count * layout.bytes);

  KnownTypes &types = knownTypes();
  const std::scoped_lock held(types.mutex);
  const auto [known, isNew] = types.runs.try_emplace(library->handleOf(type));
  if (isNew)
    known->second = library->runsOf(type);
  const std::optional<std::vector<Run>> &own = known->second;
  if (!own || own->size() * count > maxRuns)
    return abandon(use, start + layout.hull.begin);
  std::vector<Run> runs;
  for (std::ptrdiff_t element = 0; element < count; ++element)
    for (const Run &run : *own)
      runs.push_back({run.begin + (element * layout.extent), run.end + (element * layout.extent)});
  addRuns(use, start, std::move(runs));
}

void Loan::addBytes(Use use, Word buffer, std::ptrdiff_t bytes) {
  if (bytes > 0)
    addRuns(use, buffer, {{0, bytes}});
}

void Loan::addRuns(Use use, Word buffer, std::vector<Run> runs) {
  std::ranges::sort(runs, {}, &Run::begin);
  std::vector<Operand> boxes;
  for (auto next = runs.begin(); next != runs.end();) {
    Run run = *next;
    for (; next != runs.end() && next->begin <= run.end; ++next)
      run.end = std::max(run.end, next->end);
    boxes.push_back({use,
                     reinterpret_cast<const void *>(buffer + run.begin),
                     {static_cast<std::size_t>(run.end - run.begin)}});
  }
  // From MPI_BOTTOM, each run may lie in another allocation.
  if (buffer != 0) {
    fold(boxes, &device::Extent::rows, &device::Pitch::row);
    fold(boxes, &device::Extent::slices, &device::Pitch::slice);
  }
  for (const Operand &box : boxes) {
    CheckedDevice *const owner = ownerOf(addressOf(box.start));
    if (owner == nullptr)
      continue;
    const auto part = std::ranges::find(parts, owner, &Part::device);
    (part != parts.end() ? *part : parts.emplace_back(owner)).operands.push_back(box);
  }
}

void Loan::stopGuarding(CheckedDevice &device) const {
  device.commands.stopGuarding();
  reporter().noteLimit(fmt::format("when {} uses a device's memory is not followed, so the host's "
                                   "accesses were not checked from then on",
                                   name));
}

void Loan::abandon(Use use, Word buffer) const {
  CheckedDevice *const owner = ownerOf(buffer);
  if (owner == nullptr)
    return;
  stopGuarding(*owner);
  const std::shared_ptr<Tracked> whole = owner->objects.wholeAt(reinterpret_cast<void *>(buffer));
  if (use == Use::Write && whole->holds(buffer) && !whole->isFreed)
    setDefined(*whole, buffer - whole->begin(), whole->end() - buffer, true);
}

void Loan::abandon() const {
  for (const Part &part : parts)
    stopGuarding(*part.device);
}

void Loan::forgetType(Word type) {
  KnownTypes &types = knownTypes();
  const std::scoped_lock held(types.mutex);
  types.runs.erase(type);
}

void Loan::begin() {
  for (Part &part : parts) {
    Clock own;
    part.ticket = part.device->commands.begin(own, Command::Kind::Message, name);
  }
}

void Loan::end() {
  for (Part &part : parts) {
    const std::shared_ptr<Commands::Ticket> ticket = std::exchange(part.ticket, nullptr);
    if (!ticket)
      continue;
    endAccesses(*ticket, part.device->objects, part.operands, /*withHostMemory=*/false);
    part.device->commands.learn(&ticket->command->clock);
    part.device->commands.guardMemory();
  }
}

} // namespace heddle::check::mpi
