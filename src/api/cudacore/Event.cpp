#include "api/cudacore/Event.h"

#include "api/cudacore/Context.h"
#include "api/cudacore/MemoryOperation.h"

namespace heddle::cuda {
namespace {

/// What the processes that share an event see. Records are numbered from 1. They may be reached in
/// any order, so each has a place of its own to say so, until the numbers come round.
struct Ledger {
  std::atomic<std::uint64_t> lastRecord;
  std::array<std::atomic<std::uint64_t>, 4095> reached;

  [[nodiscard]] std::atomic<std::uint64_t> &placeOf(std::uint64_t record) {
    return reached[record % reached.size()];
  }
};

Ledger &ledgerAt(const std::shared_ptr<std::byte> &data) {
  return *reinterpret_cast<Ledger *>(data.get());
}

} // namespace

std::shared_ptr<Event> Event::createShared(Context &context) {
  auto event = std::make_shared<Event>(context, /*isTimed=*/false);
  event->shared = context.device.virtualMemory().createShared(sizeof(Ledger));
  return event;
}

std::shared_ptr<Event> Event::openShared(Context &context, const device::SharedName &name) {
  require(name.offset == 0 && name.size == sizeof(Ledger));
  auto event = std::make_shared<Event>(context, /*isTimed=*/false);
  event->shared = {context.device.virtualMemory().openShared(name), name};
  return event;
}

device::SharedName Event::sharedName() const {
  require(shared.data != nullptr, cudaErrorInvalidResourceHandle);
  return shared.name;
}

void Event::record(device::Queue &queue) {
  if (shared.data) {
    queue.call([data = shared.data, record = ++ledgerAt(shared.data).lastRecord](device::Status) {
      std::atomic<std::uint64_t> &place = ledgerAt(data).placeOf(record);
      for (std::uint64_t seen = 0; seen < record && !place.compare_exchange_weak(seen, record);) {
      }
    });
  }
  std::shared_ptr<device::Event> point = queue.signal();
  const std::scoped_lock lock(mutex);
  recorded = std::move(point);
  captured = nullptr;
}

void Event::record(std::shared_ptr<const CapturedPoint> point) {
  const std::scoped_lock lock(mutex);
  recorded = nullptr;
  captured = std::move(point);
}

bool Event::wasRecorded() const {
  return shared.data ? ledgerAt(shared.data).lastRecord != 0 : point() != nullptr;
}

bool Event::isReached() const {
  if (shared.data)
    return sharedTest()();
  const std::shared_ptr<device::Event> last = point();
  return !last || last->isReached();
}

void Event::wait() const {
  if (shared.data) {
    pollUntil(context.device, sharedTest());
    context.requireUsable();
  } else if (const std::shared_ptr<device::Event> last = point()) {
    last->wait();
  }
}

void Event::holdUp(device::Queue &queue) const {
  if (shared.data) {
    if (const std::function<bool()> test = sharedTest(); !test())
      queue.await(nullptr,
                  [&device = context.device, test](device::Status) { pollUntil(device, test); });
  } else if (const std::shared_ptr<device::Event> last = point()) {
    queue.waitFor(*last);
  }
}

std::shared_ptr<device::Event> Event::point() const {
  const std::scoped_lock lock(mutex);
  return recorded;
}

std::shared_ptr<const CapturedPoint> Event::capturedPoint() const {
  const std::scoped_lock lock(mutex);
  return captured;
}

std::function<bool()> Event::sharedTest() const {
  return [data = shared.data, record = ledgerAt(shared.data).lastRecord.load()] {
    return ledgerAt(data).placeOf(record) >= record;
  };
}

} // namespace heddle::cuda
