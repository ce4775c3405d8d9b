#include "compiler/analysis/AccessGroups.h"

#include "compiler/analysis/Buffers.h"
#include "compiler/analysis/Polling.h"
#include "kernel/KernelForm.h"

using namespace llvm;

namespace heddle {
namespace {

/// For neighbouring lanes' addresses that are unrelated, and so do not tell a structure's size.
constexpr std::int64_t maxFieldDistance = 256;
constexpr std::size_t maxOpenGroups = 32;

struct OpenGroup {
  AccessGroup group;
  const Value *base;
  std::int64_t firstOffset;
  std::uint64_t size;
  std::int64_t stride;
  unsigned addressSpace;
  bool stores;
};

/// Describes an access whose lanes leave gaps between them.
std::optional<OpenGroup> describe(Instruction &access, const ShapeAnalysis &shapes) {
  const Value *address = getLoadStorePointerOperand(&access);
  if (!address || isSynchronizingAccess(access) || getLoadStoreType(&access)->isPointerTy())
    return std::nullopt;
  const DataLayout &layout = access.getDataLayout();
  const Shape &shape = shapes.of(address);
  const std::uint64_t size = layout.getTypeStoreSize(getLoadStoreType(&access));
  const std::int64_t stride = shape.leader(1) != 0 ? maxFieldDistance : shape.distance(1);
  if (stride <= static_cast<std::int64_t>(size))
    return std::nullopt;
  APInt offset(64, 0);
  const Value *base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  return OpenGroup{{{{&access, 0}}},
                   base,
                   offset.getSExtValue(),
                   size,
                   stride,
                   getLoadStoreAddressSpace(&access),
                   isa<StoreInst>(access)};
}

/// Adds `next` if it is another field of the same structure.
bool extend(OpenGroup &open, const OpenGroup &next) {
  const std::int64_t offset = wrappingSubtract(next.firstOffset, open.firstOffset);
  if (open.base != next.base || open.size != next.size || open.stores != next.stores ||
      offset % static_cast<std::int64_t>(open.size) != 0)
    return false;
  for (const AccessGroup::Member &member : open.group.members)
    if (std::int64_t gap = wrappingSubtract(offset, member.offset);
        gap == 0 || gap <= -open.stride || gap >= open.stride)
      return false;
  open.group.members.push_back({next.group.members.front().access, offset});
  return true;
}

/// Whether the group's accesses cannot move past `other`.
bool conflicts(const OpenGroup &open, const Instruction &other) {
  if (!(open.stores ? other.mayReadOrWriteMemory() : other.mayWriteToMemory()))
    return false;
  if (!getLoadStorePointerOperand(&other) || isSynchronizingAccess(other))
    return true;
  if (all_of(open.group.members, [&](const AccessGroup::Member &member) {
        return useDifferentBuffers(*member.access, other);
      }))
    return false;
  const unsigned otherSpace = getLoadStoreAddressSpace(&other);
  return otherSpace == open.addressSpace || otherSpace == space::generic ||
         open.addressSpace == space::generic;
}

} // namespace

std::vector<AccessGroup> findAccessGroups(BasicBlock &block, const ShapeAnalysis &shapes) {
  std::vector<AccessGroup> groups;
  std::vector<OpenGroup> open;
  auto close = [&](function_ref<bool(const OpenGroup &)> ends) {
    std::erase_if(open, [&](const OpenGroup &candidate) {
      if (!ends(candidate))
        return false;
      if (candidate.group.members.size() > 1)
        groups.push_back(candidate.group);
      return true;
    });
  };

  for (Instruction &instruction : block) {
    if (!instruction.mayReadOrWriteMemory())
      continue;
    if (auto access = describe(instruction, shapes))
      if (none_of(open, [&](OpenGroup &candidate) { return extend(candidate, *access); }))
        open.push_back(*access);
    const Instruction *oldest =
        open.size() > maxOpenGroups ? open.front().group.members.front().access : nullptr;
    close([&](const OpenGroup &candidate) {
      return candidate.group.members.back().access != &instruction &&
             (candidate.group.members.front().access == oldest ||
              conflicts(candidate, instruction));
    });
  }
  close([](const OpenGroup &) { return true; });
  return groups;
}

} // namespace heddle
