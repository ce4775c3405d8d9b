// A queue's commands that have not been retired. The program's calls retire them, which costs less
// than a thread's waking for each.

#pragma once

#include "api/opencl/Submission.h"

#include <deque>

namespace heddle::opencl::api {

class Backlog {
public:
  Backlog() : past(theDevice().createQueue()) {}
  Backlog(const Backlog &) = delete;
  Backlog &operator=(const Backlog &) = delete;
  /// What is left is retired when it has ended.
  ~Backlog();

  /// `endsAll` if every earlier command ends before this one.
  void add(std::shared_ptr<Submission> command, bool endsAll);
  /// When these are reached, so are all its commands.
  [[nodiscard]] std::vector<std::shared_ptr<device::Event>> ends() const;

  /// It is idle, and follows the commands that have been retired. A tool has to see waits for
  /// those.
  [[nodiscard]] device::Queue &retired() const { return *past; }

  /// Retires commands that have ended. Unless it is `thorough`, it may miss some that have passed
  /// an earlier one.
  void retire(bool thorough = false);
  /// Has each of the present commands retired as it ends.
  void retirePromptly();

  /// Refuses once for the faults that the program does not know of, and has no event to ask about.
  void reportFaults();

private:
  struct Item {
    std::shared_ptr<Submission> command;
    bool endsAll;
    bool isWatched = false;
  };

  const std::shared_ptr<device::Queue> past;
  mutable std::mutex mutex;
  std::deque<Item> items;
  std::size_t thoroughAt = 0; ///< The length at which a search of all the items pays.
  std::vector<std::shared_ptr<Submission>> faulty;
};

} // namespace heddle::opencl::api
