#include "tools/check/kernel/Views.h"

#include <cstring>

namespace heddle::check {
namespace {

using RootKind = probe::Root::Kind;
using Space = CheckedView::Space;

std::uint64_t argumentAt(const std::byte *arguments, std::uint32_t place) {
  std::uint64_t value = 0;
  std::memcpy(&value, arguments + place, sizeof value);
  return value;
}

} // namespace

void CheckedView::shareDefinedShadow() {
  // Kernels only ever write zeros to it.
  alignas(64) static std::array<std::byte, std::size_t{1} << 20> zeros;
  shadow = zeros.data();
  size = extent <= zeros.size() ? extent : 0;
}

GridViews::GridViews(Objects &objects, Visitor visitor, const Sites &sites,
                     const abi::BlockContext &context, const std::byte *arguments,
                     std::span<const std::span<std::byte>> buffers, bool checksRaces)
    : objects(objects), visitor(visitor), checksRaces(checksRaces),
      writesAnywhere(sites.roots()[0].isWritten != 0) {
  std::vector<const Object *> written;
  for (const probe::Root &root : sites.roots()) {
    CheckedView *view = &none;
    if (root.kind == RootKind::Argument)
      view = &viewOfArgument(argumentAt(arguments, root.place), buffers);
    else if (root.kind == RootKind::Variable)
      view = &viewOfVariable(context.variables[root.place], root.size);
    if (view != &none && view->root == 0)
      view->root = roots.size();
    if (view->ledger != nullptr && root.isWritten != 0)
      view->ledger->mayBeWritten = true;
    if (root.isHeddles != 0)
      view->ledger = nullptr;
    if (root.isHeddles != 0 && root.kind == RootKind::Variable && !view->object)
      view->parties = context.gridSize[0] * context.gridSize[1] * context.gridSize[2];
    if (view->object && root.isWritten != 0)
      written.push_back(view->object.get());
    roots.push_back(view);
  }
  for (probe::View *root : roots)
    if (const Object *object = CheckedView::of(root).object.get())
      root->isDefined = object->definedness.isAlwaysDefined ||
                        (object->definedness.isWhole && object->kind != Object::Kind::Part &&
                         !writesAnywhere && std::ranges::count(written, object) == 0);
}

GridViews::Entry &GridViews::add(std::uint64_t base, std::uint64_t size) {
  Entry &entry = entries.emplace_back();
  entry.whole.base = base;
  entry.whole.extent = size;
  entry.whole.space = Space::Global;
  if (checksRaces) {
    entry.whole.ledger = &entry.ledger.emplace(size);
    entry.ledger->mayBeWritten = writesAnywhere;
  }
  return entry;
}

GridViews::Entry &GridViews::entryOf(const std::shared_ptr<Object> &object) {
  const std::scoped_lock held(mutex);
  Entry *&entry = known[object.get()];
  if (entry == nullptr) {
    entry = &add(numberOf(object->base), object->size);
    CheckedView &view = entry->whole;
    view.object = object;
    view.shadow = object->definedness.shadow;
    view.clean = object->definedness.clean * everyByte;
    view.isForeign = trespassIn(view, 0, view.extent).has_value();
    view.size = view.isFreed() || view.isPool() || view.isForeign ? 0 : view.extent;
  }
  return *entry;
}

CheckedView &GridViews::find(std::uint64_t address) {
  const std::shared_ptr<Object> object = objects.find(reinterpret_cast<void *>(address));
  return object ? entryOf(object).whole : none;
}

CheckedView *GridViews::nearest(std::uint64_t address) {
  const std::shared_ptr<Object> object = objects.nearest(reinterpret_cast<void *>(address));
  return object ? &entryOf(object).whole : nullptr;
}

void GridViews::close(const Object &object) {
  const std::scoped_lock held(mutex);
  if (const auto found = known.find(&object); found != known.end())
    found->second->whole.size = 0;
}

CheckedView &GridViews::viewOfArgument(std::uint64_t pointer,
                                       std::span<const std::span<std::byte>> buffers) {
  CheckedView &whole = find(pointer);
  if (&whole == &none) {
    const CheckedView *closest = nearest(pointer);
    if (closest == nullptr)
      return none;
    narrowed.emplace_back(*closest).isGuess = true;
    return narrowed.back();
  }

  std::uint64_t size = 0;
  for (const std::span<std::byte> buffer : buffers)
    if (numberOf(buffer.data()) == pointer)
      size = std::max<std::uint64_t>(size, buffer.size());
  const std::uint64_t origin = pointer - whole.base;
  if (size == 0 || size == whole.extent || !whole.holds(origin, size))
    return whole;
  CheckedView &part = narrowed.emplace_back(whole);
  part.base = pointer;
  part.extent = size;
  part.size = std::min(part.size, size);
  part.shadow += origin;
  part.origin = origin;
  part.root = 0;
  return part;
}

CheckedView &GridViews::viewOfVariable(void *address, std::uint64_t size) {
  CheckedView &view = find(numberOf(address));
  if (view.base == numberOf(address) && view.size == size)
    return view;
  // The runtime has put something of its own in its place, or it has been made a pool.
  CheckedView &own = add(numberOf(address), size).whole;
  if (view.object && numberOf(view.object->base) == own.base) {
    // The kernel counts on the variable's size, so the shadow has to be the whole one.
    own.size = size;
    own.shadow = view.shadow;
    own.clean = view.clean;
    return own;
  }
  own.shareDefinedShadow();
  return own;
}

BlockViews::BlockViews(GridViews &grid, const Sites &sites, const abi::BlockContext &context,
                       probe::Selection probes)
    : grid(grid), sites(sites), roots(grid.ofRoots().begin(), grid.ofRoots().end()) {
  recent.fill(&grid.none);
  const auto all = sites.roots();
  const auto dynamic = std::ranges::find(all, RootKind::DynamicShared, &probe::Root::kind);
  const bool hasArguments =
      std::ranges::count(all, RootKind::SharedArgument, &probe::Root::kind) != 0;
  SharedArray *dynamicArray = nullptr;
  for (std::uint32_t index = 0; index < all.size(); ++index) {
    const probe::Root &root = all[index];
    const bool checksRaces = probes.races && root.isHeddles == 0;
    if (root.kind == RootKind::Shared) {
      roots[index] = &addShared(index, root.place, root.size, checksRaces).view;
    } else if (root.kind == RootKind::SharedArgument) {
      const std::uint64_t argument = argumentAt(context.arguments, root.place);
      const auto place = dynamic->place + static_cast<std::uint32_t>(argument);
      roots[index] = &addShared(index, place, argument >> 32, checksRaces).view;
    } else if (root.kind == RootKind::DynamicShared && !hasArguments) {
      if (dynamicArray == nullptr)
        dynamicArray = &addShared(index, root.place, context.dynamicSharedBytes, probes.races);
      roots[index] = &dynamicArray->view;
    }
  }

  std::size_t end = 0;
  for (const SharedArray &array : shared)
    end = std::max(end, array.place + array.view.extent);
  sharedShadow.resize(end);
  for (SharedArray &array : shared)
    array.view.shadow = &sharedShadow[array.place];
}

BlockViews::SharedArray &BlockViews::addShared(std::uint32_t root, std::uint32_t place,
                                               std::uint64_t size, bool checksRaces) {
  SharedArray &array = shared.emplace_back();
  array.place = place;
  array.view.space = Space::Shared;
  array.view.root = root;
  array.view.size = array.view.extent = size;
  if (checksRaces) {
    array.view.ledger = &array.ledger.emplace(size);
    array.ledger->mayBeWritten = true;
  }
  return array;
}

void BlockViews::bind(const abi::BlockContext &newContext) {
  context = &newContext;
  for (SharedArray &array : shared)
    array.view.base = numberOf(context->shared) + array.place;
}

void BlockViews::beginBlock() {
  for (const SharedArray &array : shared) {
    const probe::Root &root = sites.roots()[array.view.root];
    if (root.isHeddles == 0 || root.kind != RootKind::Shared)
      std::memset(array.view.shadow, probe::OnChip, array.view.extent);
  }
  declared.clear();
}

CheckedView *BlockViews::nearestShared(std::uint64_t address) {
  if (address - numberOf(context->shared) >= abi::sharedWindowBytes || shared.empty())
    return nullptr;
  const auto distanceTo = [&](const SharedArray &array) { return address - array.view.base; };
  return &std::ranges::min_element(shared, {}, distanceTo)->view;
}

CheckedView *BlockViews::nearestPrivate(std::uint64_t address) {
  const auto after = declared.upper_bound(address);
  return after == declared.begin() ? nullptr : std::prev(after)->second;
}

CheckedView &BlockViews::find(std::uint64_t address) {
  if (CheckedView *array = nearestShared(address))
    return address - array->base <= array->extent ? *array : grid.none;
  if (address - numberOf(context->stacks) < context->stackBytes) {
    CheckedView *object = nearestPrivate(address);
    return object != nullptr && address - object->base <= object->extent ? *object : grid.none;
  }
  for (CheckedView *view : recent)
    if (address - view->base < view->size)
      return *view;
  if (address == 0 || sites.holds(address))
    return grid.none;
  return *(recent[nextRecent++ % recent.size()] = &grid.find(address));
}

void BlockViews::declare(std::uint32_t root, std::uint64_t address, std::uint64_t size) {
  CheckedView &view = everDeclared[{address, root}];
  view.base = address;
  view.space = Space::Private;
  view.root = root;
  view.extent = size;
  view.shareDefinedShadow();
  // What it overlaps belonged to frames that have ended.
  auto first = declared.lower_bound(address);
  if (first != declared.begin() &&
      std::prev(first)->first + std::prev(first)->second->extent >= address)
    --first;
  declared.emplace_hint(declared.erase(first, declared.upper_bound(address + view.extent)), address,
                        &view);
}

} // namespace heddle::check
