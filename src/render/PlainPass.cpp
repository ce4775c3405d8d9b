// What a pass has where its source says nothing: a state, and a vertex shader.

#include "frontend/glsl/Glsl.h"
#include "render/Program.h"

#include <fmt/core.h>

namespace heddle::render {

hlsl::RenderState stateOfPlainOpenGl() {
  return {.frontIsClockwise = false,
          .cullsBack = false,
          .depthTest = graphics::Comparison::LessOrEqual};
}

void addPlainVertexShader(Pass &pass, const std::map<std::uint32_t, Attribute> &inputs) {
  // Its first location has the position, and each of the others goes to the one before.
  std::string text = "#version 450\nlayout(location = 0) in vec4 position;\n";
  std::string body = "gl_Position = vec4(position.xy, 0, 1);";
  pass.attributes = {{0, Attribute::Position}};
  for (const auto &[location, attribute] : inputs) {
    text += fmt::format(
        "layout(location = {0}) in vec4 in{0}; layout(location = {1}) out vec4 out{1};\n",
        pass.attributes.size(), location);
    body += fmt::format("out{} = in{};", location, pass.attributes.size());
    pass.attributes.emplace(pass.attributes.size(), attribute);
  }
  text += "void main() {" + body + "}\n";
  pass.shaders.front() =
      glsl::compile({{shader::Stage::Vertex, "plain.vert", text}}, {}).stages.front();
}

} // namespace heddle::render
