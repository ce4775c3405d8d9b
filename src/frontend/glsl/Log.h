// glslang's messages in the form that Heddle's have.

#pragma once

#include "module/Shader.h"

#include <map>
#include <string>
#include <string_view>

namespace heddle::glsl {

class Log {
public:
  void add(std::string_view messages);

  std::string text;
  std::map<shader::Stage, std::string> filesOfStages;   ///< For the linker's, which name none.
  std::map<std::string, std::string_view> textsOfFiles; ///< But for those that are included.
  unsigned firstWrongLine = 0;
  unsigned neededMinor = 0;
  bool dropsInitializers = false;

private:
  void addLine(std::string_view line);
  void addStrayCharacter(std::string_view place, unsigned line);

  std::string strayPlace; ///< Of the last character that was not ASCII.
};

} // namespace heddle::glsl
