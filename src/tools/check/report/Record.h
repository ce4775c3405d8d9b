// How checked processes tell `heddle check` what they find, so that it outlasts them whatever their
// end. They share a folder with two files, and only ever append to either:
//
//   events   each Event once, with a digest. It is written by a system call and never mapped, so no
//            wild pointer reaches it.
//   counts   a slot for each event. It is mapped, so that counting is one atomic addition; guard
//            pages lie around the mapping, and guard words around each count.

#pragma once

#include "support/File.h"
#include "tools/check/Reporter.h"
#include "tools/check/report/Report.h"

namespace heddle::check {

/// Names the folder.
inline constexpr const char *recordVariable = "HEDDLE_CHECK_RECORD";

/// For a checked process. It keeps no file open, since programs close descriptors that are not
/// theirs, and it goes on working in the child of a fork.
class RecordWriter {
public:
  explicit RecordWriter(std::filesystem::path folder);

  /// Returns the event's count, which lasts as long as the process; or null if the record cannot
  /// be written, as when the process has outlived the command.
  [[nodiscard]] Reporter::Count *write(const Event &event);

private:
  std::filesystem::path folder;
  std::byte *counts = nullptr;
};

/// For the command. It makes the folder, and removes it.
class RecordReader {
public:
  RecordReader();

  [[nodiscard]] const std::filesystem::path &folder() const { return directory.path(); }

  /// The events that are new since the last call, without their counts.
  std::span<const Event> readNews();
  /// Every event, with its count. Damage to the record is a further event, a limit.
  [[nodiscard]] std::vector<Event> finish();

private:
  TemporaryDirectory directory;
  File eventFile;
  File countFile;
  std::string unread;
  std::vector<Event> events;
  std::vector<std::uint64_t> slots; ///< Of each event.
  bool isDamaged = false;
};

} // namespace heddle::check
