#include "render/Render.h"

#include "frontend/glsl/Glsl.h"
#include "render/Camera.h"
#include "render/Painter.h"
#include "support/Characters.h"
#include "support/File.h"
#include "support/UsageError.h"

#include <fmt/core.h>

#include <regex>

namespace heddle::render {
namespace {

enum class Language : std::uint8_t { Glsl, Hlsl, Cg };

Language languageOf(const std::filesystem::path &path) {
  const std::string extension = lowerCase(path.extension().native());
  if (extension == ".fx" || extension == ".hlsl")
    return Language::Hlsl;
  if (extension == ".cgfx" || extension == ".cg")
    return Language::Cg;
  if (!glsl::stageOfFile(path.native()))
    usageError(fmt::format("'{}' does not end in .fx, .hlsl, .cgfx, .cg, .vert, .geom or .frag",
                           path.native()));
  return Language::Glsl;
}

Program compile(const Request &request) {
  const Language language = languageOf(request.files.front());
  for (const std::string &file : request.files)
    if (languageOf(file) != language)
      usageError(
          fmt::format("'{}' and '{}' are in different languages", request.files.front(), file));
  const bool namesEntries = request.entries != decltype(request.entries){};
  if (language == Language::Glsl && (namesEntries || request.technique))
    usageError("GLSL has no techniques, and each stage's entry point is 'main'");
  return language == Language::Glsl ? compileGlsl(request)
                                    : compileEffect(request, language == Language::Cg);
}

} // namespace

void render(const Request &request) {
  Program program = compile(request);
  const char *usual = program.hasOwnVertexShader ? "sphere" : "quad";
  const Mesh mesh = loadMesh(request.mesh.empty() ? usual : request.mesh, program.convention);
  placeCamera(program, mesh, request);
  const Clock clock(program);
  if (request.frames > 1 && !clock.isRead())
    warn("no uniform is the time, by its name or its semantic, so all the frames are alike");

  std::smatch number;
  const bool isSeries = std::regex_search(request.output, number, std::regex("%0?([1-9]?)d"));
  Painter painter(program, mesh, request);
  PngWriter animation(request.frames);
  for (std::uint32_t frame = 0; frame < request.frames; ++frame) {
    clock.set(program, 1.0 * frame / framesPerSecond);
    PngWriter single(1);
    (isSeries ? single : animation).add(painter.paint());
    if (isSeries)
      replaceFile(fmt::format("{}{:0{}}{}", number.prefix().str(), frame,
                              number.length(1) == 0 ? 4 : std::stoi(number[1]),
                              number.suffix().str()),
                  single.finish());
  }
  if (!isSeries)
    replaceFile(request.output, animation.finish());
}

} // namespace heddle::render
