#include "tools/check/host/ObjectTable.h"

#include "support/Symbols.h"
#include "tools/check/host/Shadows.h"

#include <algorithm>

namespace heddle::check {
namespace {

using device::MemoryKind;

constexpr std::size_t shadowAlignment = 64;

const Tracked &objectOf(const std::shared_ptr<Tracked> &part) { return *part; }
const Tracked &objectOf(const auto &entry) { return *entry.object; }

/// The last item that begins at `address` or before, if it reaches that far.
auto *itemAt(auto &items, Address address) {
  const auto after = items.upper_bound(address);
  auto *const item = after == items.begin() ? nullptr : &std::prev(after)->second;
  return item != nullptr && address <= objectOf(*item).end() ? item : nullptr;
}

void eraseOverlapping(auto &items, Address begin, Address end) {
  auto first = items.lower_bound(begin);
  if (first != items.begin() && objectOf(std::prev(first)->second).end() > begin)
    --first;
  items.erase(first, items.lower_bound(std::max(end, begin + 1)));
}

std::size_t capacityOf(std::span<device::Device *const> peers) {
  return peers.size() * peers.front()->properties().memoryBytes;
}

std::shared_ptr<Tracked> makePart(const std::shared_ptr<Tracked> &whole,
                                  std::span<std::byte> bytes) {
  auto part = std::make_shared<Tracked>();
  part->base = bytes.data();
  part->size = bytes.size();
  part->kind = Object::Kind::Part;
  part->device = whole->device;
  part->whole = whole;
  part->definedness.shadow = whole->definedness.shadow + (part->base - whole->base);
  part->definedness.clean = whole->definedness.clean.load();
  part->definedness.isAlwaysDefined = whole->definedness.isAlwaysDefined.load();
  return part;
}

} // namespace

ObjectTable::ObjectTable(std::span<device::Device *const> inner)
    : deviceRegion(capacityOf(inner)), sharedRegion(capacityOf(inner)),
      inner(inner.begin(), inner.end()), shadowRegion(2 * capacityOf(inner)) {
  hostMemory->size = PTRDIFF_MAX;
  hostMemory->kind = Object::Kind::Registered;
  hostMemory->isHostVisible = true;
  hostMemory->definedness.isAlwaysDefined = true;
}

ObjectTable::Entry *ObjectTable::entryAt(Address address) const {
  Entry *const entry = itemAt(entries, address);
  return entry != nullptr && !entry->isStale() ? entry : nullptr;
}

std::shared_ptr<Tracked> ObjectTable::lookUp(const void *pointer) const {
  const Address address = addressOf(pointer);
  std::shared_ptr<Tracked> found;
  {
    const std::shared_lock held(mutex);
    if (const Entry *entry = entryAt(address)) {
      const auto *part = itemAt(entry->parts, address);
      found = part != nullptr ? *part : entry->object;
      if (entry->object->holds(address) || entry->object->storage)
        return found;
    }
  }
  if (!discover(pointer))
    return found;
  const std::shared_lock held(mutex);
  const Entry *entry = entryAt(address);
  return entry != nullptr ? entry->object : nullptr;
}

bool ObjectTable::discover(const void *address) const {
  for (unsigned device = 0; device < inner.size(); ++device)
    if (discover(device, address))
      return true;
  return false;
}

bool ObjectTable::discover(unsigned device, const void *address) const {
  const device::Memory &memory = inner[device]->memory();
  std::optional<device::Allocation> found = memory.find(address);
  if (!found) {
    found = memory.find(reinterpret_cast<const void *>(addressOf(address) - 1));
    if (!found || !found->isMapped)
      return false;
  }
  if (!found->isMapped && !found->isVariable)
    return false;
  // Others may write what is mapped. Of the variables, only the heap is not in the table.
  const bool isHeap = found->isVariable;
  const Object::Kind kind = isHeap                              ? Object::Kind::Pool
                            : found->kind == MemoryKind::Device ? Object::Kind::Device
                                                                : Object::Kind::Pinned;
  const std::scoped_lock held(mutex);
  if (const Entry *known = entryAt(addressOf(found->base));
      known != nullptr && known->object->base == found->base)
    return true;
  std::shared_ptr<Tracked> object = make({found->base, found->size}, kind, !isHeap);
  object->device = device;
  object->definedness.isAlwaysDefined = !isHeap;
  insert({.object = std::move(object), .isHeap = isHeap});
  return true;
}

std::shared_ptr<Tracked> ObjectTable::wholeAt(const void *address) const {
  const std::shared_ptr<Tracked> found = lookUp(address);
  if (!found || !found->outermost().holds(addressOf(address)))
    return hostMemory;
  return found->whole ? found->whole : found;
}

bool ObjectTable::reserves(const void *address) const {
  return deviceRegion.holds(address) || sharedRegion.holds(address) ||
         std::ranges::any_of(
             inner, [&](device::Device *each) { return each->memory().reserves(address); });
}

std::shared_ptr<Object> ObjectTable::nearest(const void *pointer) const {
  if (!reserves(pointer))
    return nullptr;
  const Address address = addressOf(pointer);
  const std::shared_lock held(mutex);
  const auto after = entries.upper_bound(address);
  if (after == entries.begin())
    return after == entries.end() ? nullptr : after->second.object;
  const std::shared_ptr<Tracked> &below = std::prev(after)->second.object;
  const bool isBelowCloser = after == entries.end() || below->holds(address) ||
                             address - below->end() <= after->first - address;
  return isBelowCloser ? below : after->second.object;
}

std::shared_ptr<Tracked> ObjectTable::make(std::span<std::byte> bytes, Object::Kind kind,
                                           bool isDefined) const {
  auto object = std::make_shared<Tracked>();
  object->base = bytes.data();
  object->size = bytes.size();
  object->kind = kind;
  object->isHostVisible = kind == Object::Kind::Pinned || kind == Object::Kind::Managed ||
                          kind == Object::Kind::Registered;
  const std::size_t phase = object->begin() % shadowAlignment;
  object->shadowStorage = shadowRegion.take(phase + bytes.size());
  object->definedness.shadow = object->shadowStorage.get() + phase;
  object->definedness.clean = isDefined || object->isHostVisible ? 0 : 1;
  object->definedness.isAlwaysDefined = object->isHostVisible;
  return object;
}

void ObjectTable::insert(Entry entry) const {
  eraseOverlapping(entries, entry.object->begin(), entry.object->end());
  entries.emplace(entry.object->begin(), std::move(entry));
}

void ObjectTable::add(std::shared_ptr<Tracked> object) {
  const std::scoped_lock held(mutex);
  insert({std::move(object)});
}

void ObjectTable::addVariables(unsigned device, const std::shared_ptr<device::LoadedModule> &module,
                               std::span<const device::HostVariable> hostVariables) {
  std::vector<Entry> added;
  for (const Variable &variable : module->description().variables) {
    const std::optional<device::Allocation> place = module->findVariable(variable.name);
    const auto host = std::ranges::find(hostVariables, variable.name, &device::HostVariable::name);
    if (!place || variable.isImage() || (host != hostVariables.end() && host->isBorrowed))
      continue;
    std::shared_ptr<Tracked> object =
        make({place->base, place->size}, Object::Kind::Variable, true);
    object->device = device;
    object->name = sourceNameOfVariable(variable.name);
    object->isHostVisible = variable.space == Variable::Space::Managed;
    object->definedness.isAlwaysDefined = object->isHostVisible;
    added.push_back({.object = std::move(object), .module = module});
  }
  if (added.empty())
    return;
  const std::scoped_lock held(mutex);
  std::erase_if(entries, [](const auto &item) { return item.second.isStale(); });
  for (Entry &entry : added)
    insert(std::move(entry));
}

std::shared_ptr<Object> ObjectTable::addPart(void *base, std::size_t size, Location allocated) {
  return addPart({static_cast<std::byte *>(base), size}, std::move(allocated), {});
}

std::shared_ptr<Tracked> ObjectTable::addPart(std::span<std::byte> bytes, Location allocated,
                                              std::string name) {
  const std::shared_ptr<Tracked> pool = wholeAt(bytes.data());
  if (pool == hostMemory || pool->isFreed)
    return nullptr;
  pool->hasParts = true;
  const std::size_t offset = bytes.data() - pool->base;
  std::shared_ptr<Tracked> part =
      makePart(pool, bytes.first(std::min(bytes.size(), pool->size - offset)));
  part->allocated = std::move(allocated);
  part->name = std::move(name);
  setDefined(*pool, offset, part->size, false);

  const std::scoped_lock held(mutex);
  Entry *const entry = entryAt(pool->begin());
  if (entry == nullptr || entry->object != pool)
    return nullptr;
  if (pool->kind != Object::Kind::Pool)
    pool->kind = Object::Kind::Pool;
  eraseOverlapping(entry->parts, part->begin(), part->end());
  entry->parts.emplace(part->begin(), part);
  return part;
}

void ObjectTable::freePart(Object &part, Location freed) {
  const std::scoped_lock held(mutex);
  static_cast<Tracked &>(part).markFreed(std::move(freed));
}

void ObjectTable::markFreed(Tracked &object, const Location &freed) {
  const std::scoped_lock held(mutex);
  object.markFreed(freed);
  if (Entry *entry = entryAt(object.begin()); entry != nullptr && entry->object.get() == &object) {
    for (const auto &[base, part] : entry->parts)
      part->markFreed(freed);
    entry->parts.clear();
  }
  // A kernel that still uses it has one bug, and not two.
  if (!object.hasParts)
    object.definedness.clean = 0;
  shadowRegion.discard({object.definedness.shadow, object.size}, /*isShared=*/false);
}

void ObjectTable::makeAlwaysDefined(Tracked &object) {
  check::makeAlwaysDefined(object);
  const std::shared_lock held(mutex);
  if (const Entry *entry = entryAt(object.begin()))
    for (const auto &[base, part] : entry->parts)
      part->definedness.isAlwaysDefined = true;
}

void ObjectTable::remove(std::span<std::byte> bytes) {
  const std::scoped_lock held(mutex);
  eraseOverlapping(entries, addressOf(bytes.data()), addressOf(bytes.data()) + bytes.size());
}

void ObjectTable::reset(unsigned device) {
  const std::scoped_lock held(mutex);
  std::erase_if(entries, [&](const auto &item) {
    return item.second.isHeap && item.second.object->device == device;
  });
  for (auto &[base, entry] : entries)
    if (entry.module && entry.object->device == device)
      resetShadow(*entry.object, true);
}

std::vector<std::shared_ptr<Tracked>> ObjectTable::heapBlocks(unsigned device) const {
  std::vector<std::shared_ptr<Tracked>> blocks;
  const std::shared_lock held(mutex);
  for (const auto &[base, entry] : entries)
    for (const auto &[start, part] : entry.parts)
      if (entry.isHeap && part->device == device && !part->isFreed)
        blocks.push_back(part);
  return blocks;
}

void LaunchObjects::makeViews() const {
  // Buffers that overlap become one object, so that accesses through them can race.
  std::vector<std::span<std::byte>> apart = buffers;
  std::ranges::sort(apart, {}, [](std::span<std::byte> buffer) { return buffer.data(); });
  for (auto next = apart.begin(); next != apart.end();) {
    std::span<std::byte> bytes = *next;
    for (++next; next != apart.end() && next->data() < bytes.data() + bytes.size(); ++next)
      bytes = {bytes.data(), std::max(bytes.data() + bytes.size(), next->data() + next->size())};

    if (table.wholeAt(bytes.data()) == table.hostMemory) {
      views.push_back(table.make(bytes, Object::Kind::Registered, true));
      views.back()->whole = table.hostMemory;
    }
  }
}

std::shared_ptr<Object> LaunchObjects::find(const void *pointer) const {
  std::call_once(viewsOnce, [&] { makeViews(); });
  const Address address = addressOf(pointer);
  std::shared_ptr<Object> endsThere;
  for (const std::shared_ptr<Tracked> &view : views) {
    if (view->holds(address))
      return view;
    if (view->end() == address)
      endsThere = view;
  }
  return endsThere ? endsThere : table.find(pointer);
}

} // namespace heddle::check
