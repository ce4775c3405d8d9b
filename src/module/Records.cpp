#include "module/Records.h"

#include "support/Error.h"

#include <fmt/core.h>

namespace heddle::records {

void transfer(auto &field, Is<Header> auto &header) {
  field(header.version, header.bodyBytes, header.digest);
}

void Format::require(bool condition, std::string_view fault) const {
  if (!condition)
    userError(fmt::format("{} is damaged ({}); {}", subject, fault, remedy));
}

Header Format::readHeader(std::string_view bytes) const {
  require(bytes.starts_with(magic), "it does not begin as Heddle's does");
  Header header;
  Reader(*this, bytes.substr(magic.size()))(header);
  require(header.version != 0, "it has no version");
  if (header.version > version)
    unsupported(fmt::format("{} in format {}, from a newer Heddle", subject, header.version),
                "upgrade Heddle, or rebuild the program with this release");
  return header;
}

std::string Format::seal(std::string_view body) const {
  Writer header{std::string(magic)};
  header(Header{.version = version, .bodyBytes = body.size(), .digest = Digest::of(body)});
  return std::move(header.bytes.append(body));
}

std::string_view Format::open(std::string_view bytes) const {
  const Header header = readHeader(bytes);
  const std::string_view body = Reader(*this, bytes.substr(headerBytes)).take(header.bodyBytes);
  require(Digest::of(body) == header.digest, "its checksum is wrong");
  return body;
}

} // namespace heddle::records
