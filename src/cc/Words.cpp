#include "cc/Words.h"

#include "support/Characters.h"

#include <algorithm>

namespace heddle::cc {
Words splitList(std::string_view text) {
  Words values(1);
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char next = text[at];
    if (text.substr(at).starts_with("\\,")) {
      values.back() += text[++at];
    } else if (next == ',' && depth <= 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += next;
      quoted ^= next == '"';
      if (!quoted)
        depth += isOneOf(next, "(<{") - isOneOf(next, ")>}");
    }
  }
  std::erase(values, "");
  return values;
}

Words splitWords(std::string_view text) {
  Words words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char next = text[at];
    // Any other backslash stays, for the commas of splitList among others.
    if (next == '\\' && quote != '\'' && at + 1 < text.size() && isOneOf(text[at + 1], "\\\"' "))
      words.back() += text[++at];
    else if (quote ? next == quote : isOneOf(next, "\"'"))
      quote = quote ? '\0' : next;
    else if (quote || !isOneOf(next, " \t\r\n"))
      words.back() += next;
    else if (!words.back().empty())
      words.emplace_back();
  }
  std::erase(words, "");
  return words;
}

Words splitToolFlags(std::string_view text) {
  Words flags;
  for (const std::string &word : splitWords(text)) {
    std::size_t first = flags.size();
    for (const std::string &piece : splitList(word)) {
      // These commas are the flag's own: -Wl,-z,now and -fsanitize=address,undefined.
      std::string_view last = flags.size() > first ? std::string_view(flags.back()) : "";
      if (last == "-Wl" || last.starts_with("-Wl,") ||
          (last.starts_with("-f") && isOneOf('=', last) && !piece.starts_with('-')))
        flags.back() += ',' + piece;
      else
        flags.push_back(piece);
    }
  }
  return flags;
}

std::string quoteCommand(const Words &command) {
  auto isPlain = [](char next) { return isWordCharacter(next) || isOneOf(next, "+,-./:="); };
  std::string text;
  for (const std::string &word : command) {
    if (!text.empty())
      text += ' ';
    if (!word.empty() && std::ranges::all_of(word, isPlain)) {
      text += word;
      continue;
    }
    text += '\'';
    for (char next : word)
      text += next == '\'' ? "'\\''" : std::string(1, next);
    text += '\'';
  }
  return text;
}

Words foldersNamed(const Words &flags, std::initializer_list<std::string_view> names) {
  Words folders;
  for (std::size_t at = 0; at < flags.size(); ++at)
    for (std::string_view name : names)
      if (flags[at].starts_with(name))
        folders.push_back(flags[at] == name && at + 1 < flags.size()
                              ? flags[at + 1]
                              : flags[at].substr(name.size()));
  return folders;
}

} // namespace heddle::cc
