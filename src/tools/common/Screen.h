// A report for a terminal, in the making.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle {

/// The parameters of ANSI's graphic renditions.
namespace style {
inline constexpr std::string_view bold = "1";
inline constexpr std::string_view faint = "2";
inline constexpr std::string_view red = "1;31";
inline constexpr std::string_view green = "1;32";
inline constexpr std::string_view cyan = "1;36";
} // namespace style

/// Whether standard error is a terminal whose user has not turned colour off.
[[nodiscard]] bool showsColor();

/// The width of the terminal that standard error is, or 0.
[[nodiscard]] unsigned terminalColumns();

/// "the program was ended by signal 11 (Segmentation fault)".
[[nodiscard]] std::string endedBySignal(int signal);

/// All text passes through `put`, which keeps it text.
class Screen {
public:
  explicit Screen(bool usesColor) : usesColor(usesColor) {}

  Screen &put(std::string_view words, std::string_view rendition = {});
  void endLine() { text += '\n'; }

  std::string text;

private:
  bool usesColor;
};

} // namespace heddle
