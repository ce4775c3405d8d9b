#include "render/Mesh.h"
#include "support/Encoding.h"
#include "support/Error.h"
#include "support/File.h"

#include <fmt/core.h>
#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include <sstream>

namespace heddle::render {
namespace {

/// The library takes no byte-order mark, comment after a statement, or continued line.
std::string statementsOf(std::string_view file) {
  std::istringstream lines{std::string(withoutByteOrderMark(file))};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    line.erase(std::min(line.find('#'), line.size()));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    text += line.ends_with('\\') ? line.substr(0, line.size() - 1) + ' ' : line + '\n';
  }
  return text;
}

} // namespace

Mesh readObj(const std::string &path) {
  const std::string text = statementsOf(readFile(path));
  tinyobj::ObjReaderConfig settings;
  settings.triangulate = true;
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(text, "", settings))
    userError(fmt::format("cannot read the mesh '{}': {}", path,
                          reader.Error().substr(0, reader.Error().find('\n'))));
  // It leaves out a polygon that has such an index, and only warns.
  const auto refuseIndex = [&] {
    userError(fmt::format("a face of '{}' names a vertex that the file lacks", path));
  };
  if (reader.Warning().find("out of bounds") != std::string::npos)
    refuseIndex();

  const auto item = [&]<typename Vector>(const std::vector<float> &all, int index, Vector vector) {
    if (index < -1 || std::size_t(index + 1) * vector.length() > all.size())
      refuseIndex();
    for (int axis = 0; index >= 0 && axis < vector.length(); ++axis)
      vector[axis] = all[(std::size_t(index) * vector.length()) + axis];
    return vector;
  };
  const tinyobj::attrib_t &data = reader.GetAttrib();
  Mesh mesh{Mesh::Kind::FromFile, {}, {}};
  std::map<std::array<int, 3>, std::uint32_t> known;
  std::size_t corners = 0;
  for (const tinyobj::shape_t &shape : reader.GetShapes())
    for (const auto [position, normal, coordinate] : shape.mesh.indices) {
      const auto [found, isNew] = known.try_emplace({position, normal, coordinate}, known.size());
      if (isNew)
        mesh.vertices.push_back({.position = item(data.vertices, position, glm::vec3(0)),
                                 .normal = item(data.normals, normal, glm::vec3(0)),
                                 .coordinate = item(data.texcoords, coordinate, glm::vec2(0)),
                                 .color = item(data.colors, position, glm::vec3(1))});
      if (corners % 3 == 0)
        mesh.triangles.emplace_back();
      mesh.triangles.back()[corners++ % 3] = found->second;
    }
  if (mesh.triangles.empty())
    userError(fmt::format("the mesh '{}' has no faces", path));
  return mesh;
}

} // namespace heddle::render
