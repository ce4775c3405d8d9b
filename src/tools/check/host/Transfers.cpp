#include "tools/check/host/Transfers.h"

#include "tools/check/Reporter.h"
#include "tools/check/host/Shadows.h"

#include <fmt/core.h>

namespace heddle::check {
namespace {

using device::Operand;

/// Accumulates one command's footprint.
class Accesses {
public:
  Accesses(Commands::Ticket &ticket, ObjectTable &objects, bool withHostMemory)
      : ticket(ticket), objects(objects), withHostMemory(withHostMemory) {}

  /// Returns the outermost object, or null if the box does not lie in a live one.
  std::shared_ptr<Tracked> add(const Operand &box) {
    const Address start = addressOf(box.start);
    const std::size_t reach = reachOf(box.extent, box.pitch);
    if (reach == 0)
      return nullptr;
    std::shared_ptr<Tracked> whole = objects.wholeAt(box.start);
    const std::shared_ptr<Tracked> object = innermost(whole, box.start, reach);
    if (object->isFreed || !object->holds(start) || reach > object->end() - start) {
      const bool reads = box.use == Operand::Use::Read;
      if (reporter().checks().memory)
        reportBadRange(*object, start, reach,
                       fmt::format("{} {}", ticket.command->name, reads ? "reads" : "writes"),
                       {.role = reads ? "read" : "write", .hostStack = ticket.command->stack});
      if (whole->isFreed || whole == objects.hostMemory)
        return nullptr;
    }
    // A GPU's copy engines reach every device.
    if (ticket.command->kind == Command::Kind::Routine && reporter().checks().memory)
      checkDevice(*object, box, reach);
    if (reporter().checks().races && (withHostMemory || whole != objects.hostMemory)) {
      Touch &touch = touches.emplace_back(object);
      touch.holdsFlag = box.use == Operand::Use::Signal;
      const Access access = touch.holdsFlag                  ? Access::Atomic
                            : box.use == Operand::Use::Write ? Access::Write
                                                             : Access::Read;
      touch.bytes.at(static_cast<std::size_t>(access)) =
          AddressSet::ofBox(start, box.extent, box.pitch, whole->end());
    }
    return whole;
  }

  /// Whether the object's shadow may be replaced, and not written.
  [[nodiscard]] bool fills(const Tracked &whole, const Operand &box) const {
    const device::Extent &extent = box.extent;
    return box.start == whole.base && reachOf(extent, box.pitch) == whole.size &&
           extent.bytes * extent.rows * extent.slices == whole.size && ticket.runsAlone();
  }

  void define(Tracked &whole, const Operand &box) const {
    if (!reporter().checks().uninitialized || whole.definedness.isAlwaysDefined)
      return;
    if (fills(whole, box))
      return resetShadow(whole, true);
    const AddressSet rows =
        AddressSet::ofBox(addressOf(box.start), box.extent, box.pitch, whole.end());
    for (auto run = rows.runFrom(0); run; run = rows.runFrom(run->end))
      setDefined(whole, run->begin - whole.begin(), run->end - run->begin, true);
  }

  void end() { ticket.end(std::move(touches)); }

private:
  void checkDevice(const Tracked &object, const Operand &box, std::size_t reach) const {
    const Command &command = *ticket.command;
    const std::optional trespass = objects.trespassOf(
        command.visitor, object, {static_cast<std::byte *>(const_cast<void *>(box.start)), reach});
    if (!trespass)
      return;
    const bool reads = box.use == Operand::Use::Read;
    Finding finding{.kind = Kind::DevicePointer,
                    .message = fmt::format("{} {} {}", command.name, reads ? "reads" : "writes",
                                           object.description()),
                    .locations = {{.role = reads ? "read" : "write", .hostStack = command.stack}}};
    object.addTo(finding, addressOf(box.start));
    trespass->explain(finding);
    ++reporter().report(finding);
  }

  /// The object whose bounds hold for a box.
  std::shared_ptr<Tracked> innermost(const std::shared_ptr<Tracked> &whole, const void *start,
                                     std::size_t reach) const {
    if (whole == objects.hostMemory) {
      const auto near = std::static_pointer_cast<Tracked>(objects.nearest(start));
      return near ? near : whole;
    }
    // A pool's owner may clear all of it, or use what lies between its blocks.
    if (!whole->hasParts || (start == whole->base && reach == whole->size))
      return whole;
    const std::shared_ptr<Tracked> part = objects.lookUp(start);
    return part && part->holds(addressOf(start)) ? part : whole;
  }

  Commands::Ticket &ticket;
  ObjectTable &objects;
  const bool withHostMemory;
  std::vector<Touch> touches;
};

} // namespace

void endCopy(Commands::Ticket &ticket, ObjectTable &objects, const device::Copy &copy,
             bool withHostMemory) {
  Accesses accesses(ticket, objects, withHostMemory);
  const Operand from{Operand::Use::Read, copy.source, copy.extent, copy.sourcePitch};
  const Operand to{Operand::Use::Write, copy.destination, copy.extent, copy.destinationPitch};
  const std::shared_ptr<Tracked> source = accesses.add(from);
  const std::shared_ptr<Tracked> destination = accesses.add(to);

  const auto isInside = [](const std::shared_ptr<Tracked> &object, const Operand &box) {
    return object && !object->definedness.isAlwaysDefined &&
           reachOf(box.extent, box.pitch) <= object->end() - addressOf(box.start);
  };
  if (reporter().checks().uninitialized && isInside(source, from) && isInside(destination, to)) {
    if (source != destination && accesses.fills(*destination, to))
      resetShadow(*destination, source->definedness.clean == 0);
    for (std::size_t slice = 0; slice < copy.extent.slices; ++slice) {
      for (std::size_t row = 0; row < copy.extent.rows; ++row) {
        const auto offsetIn = [&](const Tracked &object, const Operand &box) {
          return addressOf(box.start) - object.begin() + (slice * box.pitch.slice) +
                 (row * box.pitch.row);
        };
        copyShadow(*destination, offsetIn(*destination, to), *source, offsetIn(*source, from),
                   copy.extent.bytes);
      }
    }
  } else if (destination) {
    accesses.define(*destination, to);
  }
  accesses.end();
}

void endAccesses(Commands::Ticket &ticket, ObjectTable &objects, std::span<const Operand> operands,
                 bool withHostMemory) {
  Accesses accesses(ticket, objects, withHostMemory);
  const auto add = [&](const Operand &box) {
    const std::shared_ptr<Tracked> whole = accesses.add(box);
    if (whole && box.use != Operand::Use::Read)
      accesses.define(*whole, box);
  };
  for (const Operand &operand : operands) {
    if (!operand.isIndirect) {
      add(operand);
      continue;
    }
    const std::span slices(static_cast<const void *const *>(operand.start), operand.extent.slices);
    if (reachOf(operand.extent, operand.pitch) == 0 || slices.data() == nullptr)
      continue;
    add({Operand::Use::Read, operand.start, {slices.size_bytes()}});
    for (const void *slice : slices)
      add({operand.use, slice, {operand.extent.bytes, operand.extent.rows}, operand.pitch});
  }
  accesses.end();
}

void reportBadRange(const Tracked &object, Address start, std::size_t bytes, std::string_view what,
                    Location where) {
  Finding finding{.kind = object.isFreed ? Kind::UseAfterFree : Kind::OutOfBounds};
  object.addTo(finding, start);
  where.detail = fmt::format("{} at offset {}", countOf(bytes), finding.offset.value_or(0));
  finding.message = fmt::format("{} {} of {}{}", what, where.detail, object.description(),
                                object.isFreed ? ", which has been freed" : "");
  finding.advice = object.isFreed
                       ? "free the memory after its last use"
                       : "compare the call's offset and size with the allocation's, in bytes";
  finding.locations.push_back(std::move(where));
  ++reporter().report(finding);
}

} // namespace heddle::check
