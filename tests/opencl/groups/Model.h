// A model of work-groups and sub-groups, and kernels that try many functions against it at once.

#pragma once

#include "Harness.h"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <optional>

namespace harness {

inline const std::string version3 = "-cl-std=CL3.0";
inline const std::string withHalf = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

/// Integers are extended to 64 bits as their sign says, and reals are the bits of a double.
using Word = std::uint64_t;

struct Type {
  std::string name;
  unsigned bits;
  enum : std::uint8_t { Signed, Unsigned, Real } kind;

  [[nodiscard]] Word wrap(Word value) const;
};

/// The scalar types with these names; all of them for none.
std::vector<Type> types(const std::vector<std::string> &names = {});

/// `operation` is the end of a function's name, such as add or logical_or.
Word combine(const Type &type, const std::string &operation, Word first, Word second);
Word identity(const Type &type, const std::string &operation);
/// A value that keeps a long fold exact, and its result telling.
Word draw(const Type &type, const std::string &operation, std::mt19937_64 &random);
/// Those that a fold has for the type.
std::vector<std::string> operationsOn(const Type &type);

/// A work-group, with the linear global ids of its work-items in the order of their local ones.
struct Group {
  std::array<size_t, 3> size;
  std::vector<size_t> items;
};
std::vector<Group> groupsOf(const Range &range);

/// What one work-item is among those that call a function together.
struct Member {
  const Group &group;
  size_t index; ///< Of its sub-group.
  size_t rank;
  std::vector<std::optional<Word>> values; ///< By rank. None for those that do not call it.

  /// Folds the values of the ranks from `first` up to `end`.
  [[nodiscard]] Word fold(const Type &type, const std::string &operation, size_t first,
                          size_t end) const;
  [[nodiscard]] std::optional<Word> at(size_t other) const {
    return other < values.size() ? values[other] : std::nullopt;
  }
};

/// An expression of the work-item's value `x`, whose result has the same type.
struct Trial {
  Type type;
  std::string expression;
  std::function<std::optional<Word>(const Member &)> expected; ///< None where it is undefined.
  std::string operation = "add";                               ///< For `draw`.
};

/// The reduction and both scans whose names begin with `prefix`.
void addFolds(std::vector<Trial> &trials, const std::string &prefix, const Type &type,
              const std::string &operation);

struct Setting {
  Range range;
  size_t teamSize;        ///< The sub-group's size, or 0 for the whole work-group.
  bool isPartial = false; ///< Only some work-items call the functions.
};

/// Runs all the trials in one kernel, on seeded values. There `rank` is the sub-group's local id,
/// and `one` is 1, which the compiler does not know.
void expectTrials(const std::vector<Trial> &trials, const Setting &setting);

} // namespace harness
