// The edits of a source that turn each of nvcc's spellings into clang's. `at` is where clang
// complained, and there are no edits if the text there is something else. They keep every line in
// its place.

#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace heddle::cc {

inline constexpr std::size_t nowhere = std::string_view::npos;
inline constexpr std::string_view lineEnds = "\r\n";
/// std::regex recurses on each character.
inline constexpr std::size_t longestMatched = 2000;

/// Replaces `length` characters at `offset`.
struct Edit {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  bool operator>(const Edit &other) const {
    return std::tie(offset, length, text) > std::tie(other.offset, other.length, other.text);
  }
};

/// Just after the last `;` or brace before `at`.
[[nodiscard]] std::size_t statementStart(std::string_view text, std::size_t at);

/// After `#line`, clang's line numbers are not the file's.
[[nodiscard]] bool renumbersLines(std::string_view text);

/// Where `Class<T>::~name` begins, given where `~name` does; nowhere if its brackets do not pair.
[[nodiscard]] std::size_t qualifiedNameStart(std::string_view text, std::size_t name);

/// `kernel << <grid, block >> > (...)`, as formatters for C++ leave a launch.
[[nodiscard]] std::vector<Edit> joinChevrons(std::string_view text, std::size_t at);

/// `%laneid` for `%%laneid`, in the whole of the asm statement at `at`.
[[nodiscard]] std::vector<Edit> escapeRegisters(std::string_view text, std::size_t at);

/// `"r"(a) "l"(b)`: operands of an asm statement with no comma between them, where `at` is the
/// second.
[[nodiscard]] std::vector<Edit> separateOperands(std::string_view text, std::size_t at);

/// `#define UNROLL #pragma unroll`, where `at` is the second `#`.
[[nodiscard]] std::vector<Edit> quotePragma(std::string_view text, std::size_t at);

/// `#pragma unroll COUNT` with a count that clang cannot use, or after another such line. clang
/// ignores whatever follows `region`.
[[nodiscard]] std::vector<Edit> dropUnrollHere(std::string_view text, std::size_t at);

/// `#pragma unroll` before a statement that is no loop.
[[nodiscard]] std::vector<Edit> dropUnroll(std::string_view text, std::size_t statement);

/// `kernel<<<{x, y}, block>>>(...)`.
[[nodiscard]] std::vector<Edit> nameShape(std::string_view text, std::size_t at);

/// Blanks a word of the declaration at `at` that nvcc ignores.
[[nodiscard]] std::vector<Edit> dropWord(std::string_view text, std::size_t at,
                                         std::string_view word);

/// `T __restrict__ *p` among the parameters of the template whose name is at `at`.
[[nodiscard]] std::vector<Edit> dropRestrictFromPointees(std::string_view text, std::size_t at);

/// `__device__ __shared__` inside a function, where the first word adds nothing.
[[nodiscard]] std::vector<Edit> dropDeviceFromShared(std::string_view text, std::size_t at);

/// `__shared__ T name[N];` where T has a constructor, which nvcc never runs. The declaration is
/// left to state the type, and a macro of host_defines.h declares the name.
[[nodiscard]] std::vector<Edit> leaveUnconstructed(std::string_view text, std::size_t at);

} // namespace heddle::cc
