#include "tools/check/host/HostGuard.h"

#include "tools/check/Reporter.h"
#include "tools/check/host/Shadows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <ranges>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

namespace heddle::check {
namespace {

/// Each range costs two system calls at every command.
constexpr std::size_t maxRanges = 64;
constexpr std::size_t maxFreed = 8;

std::atomic<HostGuard *> lastGuard = nullptr;
/// Rises after a trap's pages are opened, and before it is unset.
std::atomic<std::uint64_t> trapsOpened = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t trapsOpenedAtRetry = 0;

std::span<std::byte> bytesAt(Address begin, Address end) {
  return {reinterpret_cast<std::byte *>(begin), end - begin};
}

bool makeAccessible(std::span<std::byte> bytes) {
  const std::span pages = pagesAround(bytes);
  return mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) == 0;
}

/// Whether code is the executable's, and so holds no lock of the checker's or of malloc's.
bool isInProgramAlone(void *instruction) {
  const auto isInExecutable = [](void *code) {
    dl_find_object found{};
    return _dl_find_object(code, &found) == 0 && *found.dlfo_link_map->l_name == '\0';
  };
  return isInExecutable(instruction) && !isInExecutable(reinterpret_cast<void *>(&malloc));
}

} // namespace

struct HostGuard::Fault {
  Fault(void *where, const ucontext_t &context) : address(addressOf(where)) {
#ifdef __x86_64__
    isWrite = (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
    instruction = reinterpret_cast<std::byte *>(context.uc_mcontext.gregs[REG_RIP]);
#else
    instruction = reinterpret_cast<std::byte *>(context.uc_mcontext.pc);
#endif
  }

  /// Returns how many there are. It allocates nothing.
  std::size_t copyStack(std::span<void *> frames) const {
    std::array<void *, 48> all{};
    const auto end = all.begin() + backtrace(all.data(), all.size());
    const auto own = std::find(all.begin(), end, instruction);
    const std::size_t count = std::clamp<std::size_t>(end - own, 1, frames.size());
    if (own != end)
      std::copy_n(own, count, frames.begin());
    // A return address lies after the instruction that it stands for.
    frames[0] = instruction + 1;
    return count;
  }

  [[nodiscard]] HostStack stack() const {
    HostStack frames(32);
    frames.resize(copyStack(frames));
    return frames;
  }

  [[nodiscard]] Finding findingOn(const Tracked *object, Kind kind) const {
    Finding finding{.kind = kind};
    finding.locations.push_back(
        {.role = isWrite ? "write" : "read", .detail = "by the host", .hostStack = stack()});
    finding.message = fmt::format("the host {} device memory", isWrite ? "writes" : "reads");
    if (object != nullptr) {
      object->addTo(finding, address);
      finding.message = fmt::format("the host {} offset {} of {}{}", isWrite ? "writes" : "reads",
                                    finding.offset.value_or(0), object->description(),
                                    object->isFreed ? ", which has been freed" : "");
    }
    return finding;
  }

  Address address;
  bool isWrite = false;
  std::byte *instruction = nullptr;
};

void HostGuard::Trap::open() const {
  makeAccessible(bytesAt(begin, end));
  ++trapsOpened;
}

HostGuard::HostGuard(ObjectTable &objects, device::Api api, std::mutex &mutex)
    : objects(objects), api(api), mutex(mutex),
      guardsDeviceMemory(api == device::Api::Cuda && reporter().checks().devicePointers),
      isEnabled(guardsDeviceMemory || reporter().checks().races), previous(lastGuard) {
  // The first call loads a library.
  void *frame = nullptr;
  backtrace(&frame, 1);
  lastGuard = this;
}

bool HostGuard::watches(const Tracked &object) const {
  // OpenCL's host may map any buffer.
  return object.isHostVisible || (api == device::Api::OpenCl && object.storage);
}

void HostGuard::close(std::vector<Side> unawaited) {
  openUnawaited();
  const bool closesDeviceMemory = guardsDeviceMemory && objects.deviceRegion.wasUsed();
  isComplete = closesDeviceMemory == guardsDeviceMemory;
  if (!closesDeviceMemory && unawaited.empty() && freed.empty())
    return;
  device::filterFaults(filter);
  if (closesDeviceMemory) {
    objects.deviceRegion.setAccessible(false);
    isDeviceMemoryClosed = true;
  }

  for (const std::shared_ptr<Tracked> &object : freed)
    protect(pagesAround({object->base, object->size}), PROT_NONE);
  // What was only read comes first, so that the stricter protection of the rest holds.
  sides = std::move(unawaited);
  std::ranges::sort(sides, {}, [](const Side &side) {
    return std::pair(side.access != Access::Read, ~side.record->command->moment.queued);
  });
  const auto written =
      std::ranges::find_if(sides, [](const Side &side) { return side.access != Access::Read; });
  for (auto side = sides.begin(); side != written && protectedPages.size() < maxRanges / 2; ++side)
    protect(*side);
  for (auto side = written; side != sides.end() && protectedPages.size() < maxRanges; ++side)
    protect(*side);
}

// A system call fails on a protected page, and raises no signal. So pages that hold other bytes too
// are left open, but for those of objects too small to be passed to one, and of managed variables.
void HostGuard::protect(const Side &side) {
  const Tracked &object = side.record->touch.object->outermost();
  const AddressSet &bytes = side.record->touch.of(side.access);
  const int protection = side.access == Access::Read ? PROT_READ : PROT_NONE;
  const std::size_t page = pageBytes();
  if (object.storage && object.size <= page)
    return protect(pagesAround({object.base, object.size}), protection);

  std::optional<AddressSet::Run> run = bytes.runFrom(0);
  for (std::size_t count = 0; run && count < maxRanges / 4;
       run = bytes.runFrom(run->end), ++count) {
    if (object.kind == Object::Kind::Variable) {
      setTrap(bytesAt(run->begin, run->end), protection, side);
      continue;
    }
    const bool ownsFirstPage = object.storage && run->begin == object.begin();
    const bool ownsLastPage = object.storage && run->end == object.end();
    const Address begin = (run->begin + (ownsFirstPage ? 0 : page - 1)) / page * page;
    const Address end = (run->end + (ownsLastPage ? page - 1 : 0)) / page * page;
    if (begin >= end)
      continue;
    if (object.storage)
      protect(bytesAt(begin, end), protection);
    else
      setTrap(bytesAt(begin, end), protection, side);
  }
}

void HostGuard::protect(std::span<std::byte> pages, int protection) {
  protectedPages.push_back(pages);
  mprotect(pages.data(), pages.size(), protection);
}

void HostGuard::setTrap(std::span<std::byte> bytes, int protection, const Side &side) {
  // Reads leave half of the traps to writes.
  const auto last = side.access == Access::Read ? traps.begin() + (traps.size() / 2) : traps.end();
  const auto trap = std::find_if(traps.begin(), last,
                                 [](const Trap &each) { return each.state == Trap::State::Unset; });
  if (trap == last)
    return;
  trap->side = side;
  trap->allowsReading = side.access == Access::Read;
  trap->begin = addressOf(bytes.data());
  trap->end = trap->begin + bytes.size();
  trap->state = Trap::State::Set;
  const std::span pages = pagesAround(bytes);
  mprotect(pages.data(), pages.size(), protection);
}

void HostGuard::openUnawaited() {
  isComplete = false;
  for (const std::span<std::byte> pages : protectedPages)
    makeAccessible(pages);
  protectedPages.clear();
  sides.clear();
  for (Trap &trap : traps)
    if (trap.state != Trap::State::Unset)
      trap.open();
  for (Trap &trap : traps)
    if (Trap::State set = Trap::State::Set;
        trap.state.compare_exchange_strong(set, Trap::State::Unset))
      trap.side = {};
  reportSprung();
}

void HostGuard::reportSprung() {
  for (Trap &trap : traps) {
    if (trap.state != Trap::State::Sprung)
      continue;
    trap.open();
    reportHostRace(std::exchange(trap.side, {}), trap.address, trap.isWrite,
                   HostStack(trap.frames.begin(), trap.frames.begin() + trap.frameCount), api);
    trap.state = Trap::State::Unset;
  }
}

void HostGuard::open() {
  openUnawaited();
  if (std::exchange(isDeviceMemoryClosed, false))
    objects.deviceRegion.setAccessible(true);
}

void HostGuard::addFreed(std::shared_ptr<Tracked> object) {
  if (!isEnabled || !reporter().checks().memory)
    return;
  if (freed.size() == maxFreed) {
    openUnawaited();
    freed.pop_front();
  }
  freed.push_back(std::move(object));
  isComplete = false;
}

bool HostGuard::filter(void *address, void *context) {
  const int programsError = errno;
  const Fault fault(address, *static_cast<const ucontext_t *>(context));
  bool isHandled = false;
  for (HostGuard *guard = lastGuard; guard != nullptr && !isHandled; guard = guard->previous)
    isHandled = guard->spring(fault);
  for (HostGuard *guard = lastGuard; guard != nullptr && !isHandled; guard = guard->previous)
    isHandled = guard->handle(fault);
  errno = programsError;
  // Another thread may have just taken the trap away.
  const std::uint64_t opened = trapsOpened;
  return isHandled || std::exchange(trapsOpenedAtRetry, opened) != opened;
}

bool HostGuard::spring(const Fault &fault) {
  bool isOurs = false;
  bool hasSprung = false;
  for (Trap &trap : std::views::reverse(traps)) {
    Trap::State state = trap.state;
    const std::span bytes = bytesAt(trap.begin, trap.end);
    const auto *const pointer = reinterpret_cast<const void *>(fault.address);
    if (state == Trap::State::Unset || !device::cpu::contains(pagesAround(bytes), pointer))
      continue;
    if (state == Trap::State::Set && (fault.isWrite || !trap.allowsReading) && !hasSprung &&
        device::cpu::contains(bytes, pointer) &&
        trap.state.compare_exchange_strong(state, Trap::State::Springing)) {
      trap.address = fault.address;
      trap.isWrite = fault.isWrite;
      trap.frameCount = fault.copyStack(trap.frames);
      trap.state = Trap::State::Sprung;
      hasSprung = true;
    }
    isOurs |= makeAccessible(bytes);
  }
  if (hasSprung && isInProgramAlone(fault.instruction)) {
    const std::scoped_lock held(mutex);
    reportSprung();
  }
  return isOurs;
}

bool HostGuard::handle(const Fault &fault) {
  const void *const pointer = reinterpret_cast<const void *>(fault.address);
  const bool isDeviceMemory = objects.deviceRegion.holds(pointer);
  if (!isDeviceMemory && !objects.sharedRegion.holds(pointer))
    return false;
  // A jump into the memory would fault for ever.
  if (fault.instruction == pointer)
    return false;
  const std::scoped_lock held(mutex);
  isComplete = false;
  if (isDeviceMemory && guardsDeviceMemory)
    handleDeviceAccess(fault);
  else
    handleSharedAccess(fault);
  // Opening a page splits a mapping, and a process may have only so many.
  if (!makeAccessible(bytesAt(fault.address, fault.address + 1)))
    open();
  return true;
}

void HostGuard::handleDeviceAccess(const Fault &fault) {
  const auto *const pointer = reinterpret_cast<const void *>(fault.address);
  std::shared_ptr<Tracked> object = objects.lookUp(pointer);
  if (!object)
    object = std::static_pointer_cast<Tracked>(objects.nearest(pointer));
  Finding finding = fault.findingOn(object.get(), Kind::DevicePointer);
  finding.advice = "copy the data with cudaMemcpy, or allocate it with cudaMallocManaged";
  ++reporter().report(finding);
  if (object && object->outermost().storage) {
    Tracked &whole = object->outermost();
    makeAccessible({whole.base, whole.size});
    // What the host goes on to write there is not seen.
    if (!whole.isFreed)
      setDefined(whole, 0, whole.size, true);
  }
}

void HostGuard::handleSharedAccess(const Fault &fault) {
  const std::shared_ptr<Tracked> object =
      objects.wholeAt(reinterpret_cast<const void *>(fault.address));
  if (object->isFreed) {
    Finding finding = fault.findingOn(object.get(), Kind::UseAfterFree);
    finding.advice = "free the memory after its last use";
    ++reporter().report(finding);
    makeAccessible({object->base, object->size});
    return;
  }
  for (const Side &side : std::views::reverse(sides)) {
    if ((fault.isWrite || side.access != Access::Read) &&
        side.record->touch.of(side.access).contains(fault.address)) {
      reportHostRace(side, fault.address, fault.isWrite, fault.stack(), api);
      makeAccessible({object->base, object->size});
      return;
    }
  }
}

} // namespace heddle::check
