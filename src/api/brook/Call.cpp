#include "api/brook/Call.h"

#include "api/brook/Layout.h"
#include "module/Container.h"
#include "support/Error.h"
#include "support/Wording.h"

#include <algorithm>
#include <cstring>

namespace heddle::brook {
namespace {

std::string describe(const Formal &formal) {
  constexpr std::array nouns{"constant", "input", "output", "gather", "iterator", "result", "vout"};
  return fmt::format("the {} '{}'", nouns.at(static_cast<std::size_t>(formal.role)), formal.name);
}

std::string describe(const Element &element) {
  return element.name.empty() ? fmt::format("elements of {} bytes", element.bytes) : element.name;
}

} // namespace

LoadedUnit &LoadedUnit::of(HeddleBrookUnit &unit) {
  // Each stays for good: a library that has been closed would not say so.
  static auto &all = *new std::deque<LoadedUnit>;
  if (unit.loaded == nullptr) {
    Unit read = readUnit(unit.bytes);
    auto module = Runtime::instance().device.load(readContainer(read.container));
    LoadedUnit &loaded = all.emplace_back(std::move(read.kernels), std::move(module));
    loaded.entries.resize(loaded.kernels.size());
    unit.loaded = &loaded;
  }
  return *static_cast<LoadedUnit *>(unit.loaded);
}

std::string Argument::text() const {
  return fmt::format("{} for {}", stream->text(), describe(formal));
}

void Packer::addBytes(const void *value, std::size_t bytes) {
  const std::vector<Parameter> &places = entry.description().parameters;
  if (count == places.size() || places[count].size != bytes)
    internalError(fmt::format("argument {} does not suit {}", count, entry.description().name));
  std::memcpy(&buffer[places[count++].offset], value, bytes);
}

void Packer::addShared(const Argument &argument) {
  if (argument.formal.role == Role::Constant)
    addBytes(argument.value, argument.formal.element.bytes);
  if (argument.formal.role == Role::Gather) {
    addView(argument.view);
    for (const std::int32_t extent : argument.view.shape.extents)
      add(extent);
  }
}

void Packer::launch(const device::Shape &grid, const device::Shape &block) const {
  Runtime::instance().queue->launch(
      {.kernel = &entry, .grid = grid, .block = block, .arguments = buffer});
}

Call::Call(HeddleBrookUnit &unit, unsigned number)
    : unit(LoadedUnit::of(unit)), number(number), kernel(this->unit.kernels.at(number)) {}

void Call::requireElements(const Stream &stream, const Formal &formal) const {
  if (!areAlike(stream.element, formal.element))
    throw Misuse("{} holds {}, and {} of '{}' takes {}", stream.text(), describe(stream.element),
                 describe(formal), kernel.name, describe(formal.element));
}

void Call::bind(const void *const *given, bool reducesToValue) {
  arguments.reserve(kernel.formals.size());
  for (const Formal &formal : kernel.formals) {
    Argument &argument = arguments.emplace_back(formal, nullptr, *given++);
    if (formal.role == Role::Constant || (formal.role == Role::Reduce && reducesToValue))
      continue;
    if (argument.value == nullptr)
      throw Misuse("{} of '{}' is given a brook::stream that refers to no stream", describe(formal),
                   kernel.name);
    Stream &stream = Stream::of(static_cast<const ::brook::Stream *>(argument.value));
    requireElements(stream, formal);
    argument.stream = &stream;
    const bool isResult =
        formal.role == Role::Output || formal.role == Role::Vout || formal.role == Role::Reduce;
    argument.view = isResult || formal.role == Role::Iterator ? stream.view() : stream.elements();
    if (formal.role == Role::Gather && stream.shape().leastRank() > formal.bound)
      throw Misuse("'{}' takes a stream of {}, and is given {}", kernel.name,
                   counted(formal.bound, "dimension"), argument.text());
  }
}

Packer Call::packerFor(Entry entry) {
  device::Kernel *&found = unit.entries[number].at(static_cast<std::size_t>(entry));
  if (found == nullptr)
    found = unit.module->findKernel(symbolOf(kernel, entry));
  if (found == nullptr)
    internalError(fmt::format("the program lacks {}", symbolOf(kernel, entry)));
  return Packer(*found);
}

Argument *Call::find(Role role) {
  const auto found =
      std::ranges::find(arguments, role, [](const Argument &each) { return each.formal.role; });
  return found != arguments.end() ? &*found : nullptr;
}

} // namespace heddle::brook
