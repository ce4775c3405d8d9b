#include "api/opencl/Backlog.h"

#include <algorithm>
#include <ranges>

namespace heddle::opencl::api {
namespace {

/// For a command that is then retired. That may destroy objects, and so call the program.
bool hasEnded(const Submission &command) {
  return Object::areEndsWatched() ? command.batch->isReached() : command.batch->peekReached();
}

} // namespace

Backlog::~Backlog() {
  if (isForked())
    return;
  try {
    retire();
    if (const auto last = ends(); !last.empty())
      callAfter(last, [left = std::move(items)] {
        for (const Item &item : left)
          item.command->retire();
      });
  } catch (const std::exception &) {
    return; // With no memory left, nothing can wait for the commands.
  }
}

void Backlog::add(std::shared_ptr<Submission> command, bool endsAll) {
  const std::scoped_lock held(mutex);
  items.push_back({std::move(command), endsAll});
}

std::vector<std::shared_ptr<device::Event>> Backlog::ends() const {
  std::vector<std::shared_ptr<device::Event>> events;
  const std::scoped_lock held(mutex);
  for (const Item &item : std::views::reverse(items)) {
    events.push_back(item.command->batch);
    if (item.endsAll)
      break;
  }
  return events;
}

void Backlog::retire(bool thorough) {
  std::vector<std::shared_ptr<Submission>> ended;
  const bool isWitnessed = theDevice().witness() != nullptr;
  const auto take = [&](const Item &item) {
    if (!hasEnded(*item.command))
      return false;
    if (isWitnessed)
      past->waitFor(*item.command->batch);
    if (ended.emplace_back(item.command)->hasFault())
      faulty.push_back(item.command);
    return true;
  };
  {
    const std::scoped_lock held(mutex);
    while (!items.empty() && take(items.front()))
      items.pop_front();
    thoroughAt = std::min(thoroughAt, (2 * items.size()) + 16);
    if (thorough || items.size() >= thoroughAt) {
      std::erase_if(items, take);
      thoroughAt = (2 * items.size()) + 16;
    }
  }
  for (const std::shared_ptr<Submission> &command : ended)
    command->retire();
}

void Backlog::retirePromptly() {
  std::vector<std::shared_ptr<Submission>> unwatched;
  {
    const std::scoped_lock held(mutex);
    for (auto item = items.rbegin(); item != items.rend() && !item->isWatched; ++item) {
      item->isWatched = true;
      unwatched.push_back(item->command);
    }
  }
  for (const std::shared_ptr<Submission> &command : unwatched)
    if (hasEnded(*command))
      command->retire();
    else
      callAfter(std::array<std::shared_ptr<device::Event>, 1>{command->batch},
                [command] { command->retire(); });
}

void Backlog::reportFaults() {
  device::Status untold = device::Status::Success;
  {
    const std::scoped_lock held(mutex);
    std::erase_if(faulty, [&](const std::shared_ptr<Submission> &command) {
      const bool isLost = !command->hasEvent && !command->isOutcomeKnown;
      if (isLost)
        untold = command->batch->outcome();
      return isLost || command->isOutcomeKnown;
    });
  }
  if (untold != device::Status::Success)
    refuse(CL_OUT_OF_RESOURCES, "an earlier command has failed: {}",
           device::Failure(untold).what());
}

} // namespace heddle::opencl::api
