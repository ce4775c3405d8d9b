// streamGatherOp and streamScatterOp: a reduction's step, applied where a stream of indices says.

#include "api/brook/Call.h"
#include "api/brook/Layout.h"
#include "support/Wording.h"

#include <algorithm>
#include <cmath>

namespace heddle::brook {
namespace {

/// The offset in the table of the element that is nearest to each index.
View placesOf(const Stream &indices, const Stream &table) {
  if (indices.ramp)
    return placesOf(*indices.evaluate(), table);
  const std::vector<Component> components = componentsOf(indices.element);
  if (components.size() != table.shape().rank)
    throw Misuse("an index into {} has {}, and those of {} have {}", table.text(),
                 counted(table.shape().rank, "component"), indices.text(), components.size());
  std::vector<std::byte> bytes(indices.shape().count() * indices.element.bytes);
  indices.elements().write(bytes.data());
  std::vector<std::int32_t> offsets(indices.shape().count());
  for (const std::byte *index = bytes.data(); std::int32_t &offset : offsets) {
    for (unsigned axis = 0; axis < components.size(); ++axis) {
      const double nearest = std::floor(valueOf(components[axis], index) + 0.5);
      const double last = table.shape().extents[axis] - 1;
      offset += static_cast<std::int32_t>(std::fmin(std::fmax(nearest, 0), last)) *
                (axis == 0 ? 1 : table.view().pitches[axis - 1]);
    }
    index += indices.element.bytes;
  }
  View places = View::allocate(Shape::line(indices.shape().count()), sizeof(std::int32_t), "");
  places.read(offsets.data());
  return places;
}

} // namespace

void runIndexed(Call &call, const Stream &elements, const Stream &indices, const Stream &table,
                bool fetches) {
  for (const Stream *stream : {&elements, &table})
    call.requireElements(*stream, call.kernel.formals.at(0));
  const View &own = elements.elements();
  if (own.shape.extents != indices.shape().extents)
    throw Misuse("{} needs an index for each element, and is given {}", elements.text(),
                 indices.text());
  if (own.shape.count() == 0)
    return;
  if (table.elements().shape.count() == 0)
    throw Misuse("{} has no element to index", table.text());

  const View places = placesOf(indices, table);
  const bool isApart = !own.isDense() || own.mayOverlap(table.view());
  const View dense = isApart ? own.duplicate(elements.name) : own;
  Packer packer = call.packerFor(Entry::Indexed);
  packer.add(table.view().start(), dense.start(), places.start(),
             static_cast<std::int32_t>(own.shape.count()), std::int32_t{fetches});
  const std::uint32_t block = fetches ? 1 : 64;
  packer.launch({fetches ? 1 : blocksFor(own.shape.count(), block), 1, 1}, {block, 1, 1});
  if (isApart)
    own.copy(dense);
}

} // namespace heddle::brook
