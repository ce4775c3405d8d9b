#include "support/Symbols.h"

#include "support/Text.h"

#include <boost/core/demangle.hpp>

#include <cctype>

namespace heddle {

std::string sourceNameOfVariable(std::string_view symbol) {
  // OpenCL and PTX put the function before a dot, and LLVM a number after one.
  std::string name(symbol);
  for (const std::string &word : split(symbol, "."))
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) == 0)
      name = word;
  if (!name.starts_with("_Z"))
    return name;
  const bool isInFunction = name.starts_with("_ZZ");
  name = boost::core::demangle(name.c_str());
  const std::size_t scope = name.rfind("::");
  return isInFunction && scope != std::string::npos ? name.substr(scope + 2) : name;
}

} // namespace heddle
