// What there is to draw with, whatever its language.

#pragma once

#include "frontend/hlsl/Effect.h"
#include "module/Shader.h"
#include "render/Render.h"

#include <map>
#include <span>

namespace heddle::render {

/// Direct3D's or OpenGL's way with handedness, winding, matrices and the origin of textures.
enum class Convention : std::uint8_t { Direct3D, OpenGl };

enum class Attribute : std::uint8_t {
  Position,
  Normal,
  TextureCoordinate,
  Tangent,
  Binormal,
  Color
};

/// A scalar, a vector or a matrix in a uniform buffer, or an array of them.
struct Uniform {
  std::string name;
  std::string semantic;
  hlsl::Scalar scalar = hlsl::Scalar::Float;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t elements = 1;
  std::uint32_t binding = 0; ///< Its buffer's, as bindingOf gives it.
  std::uint32_t offset = 0;
  std::uint32_t rowStride = 0;
  std::uint32_t columnStride = 0;
  std::uint32_t elementStride = 0;
  bool hasValue = false; ///< From an initialiser or a setting.

  [[nodiscard]] std::size_t components() const { return std::size_t{rows} * columns * elements; }
};

/// An image, a sampler or both.
struct Texture {
  std::vector<std::string> names; ///< Any of them gives it a file.
  image::Geometry geometry = image::Geometry::Plane;
  std::vector<hlsl::SamplerState> samplers{}; ///< One for each element, or one for all.
};

struct Pass {
  std::array<std::optional<shader::Source>, 3> shaders; ///< By shader::Stage.
  std::map<std::uint32_t, Attribute> attributes{};      ///< By location.
  hlsl::RenderState state{};
  /// Where Program::textures has those whose states this pass changes, by binding.
  std::map<std::uint32_t, std::uint32_t> ownTextures{};
};

[[nodiscard]] constexpr std::uint32_t bindingOf(std::uint32_t set, std::uint32_t binding) {
  return set << 24 | binding;
}
inline constexpr std::uint32_t pushConstants = ~0U;

struct Program {
  /// `values` go row by row, and repeat if they are too few.
  void write(const Uniform &uniform, std::span<const double> values);
  [[nodiscard]] std::vector<double> read(const Uniform &uniform) const;

  Convention convention = Convention::OpenGl;
  /// Else it has Vulkan's and Direct3D's: z from 0 to w, and the first row of pixels at the top.
  bool hasOpenGlWindow = false;
  bool hasOwnVertexShader = true;
  std::vector<Pass> passes;
  std::vector<Uniform> uniforms;
  std::map<std::uint32_t, std::string> buffers; ///< These two are by bindingOf.
  std::map<std::uint32_t, Texture> textures;
  std::vector<TextureFiles> namedFiles;    ///< By the source itself.
  std::vector<std::string> unusedTextures; ///< Names that only other techniques have a use for.
};

// Each applies the request's settings.
[[nodiscard]] Program compileEffect(const Request &request, bool isCg);
[[nodiscard]] Program compileGlsl(const Request &request);

/// OpenGL's defaults, but for a depth test: shaders alone could not ask for one.
[[nodiscard]] hlsl::RenderState stateOfPlainOpenGl();

/// Gives a pass that has only a fragment shader one that hands it the mesh as it is. `inputs` says
/// what goes to each location.
void addPlainVertexShader(Pass &pass, const std::map<std::uint32_t, Attribute> &inputs);

void warn(std::string_view message);
/// "'a', 'b'", each once, or "none".
[[nodiscard]] std::string sortedListOf(std::vector<std::string> names);

} // namespace heddle::render
