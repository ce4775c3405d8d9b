// A fuzzer cannot guess a checksum, so its input is also tried inside a sound envelope.

#pragma once

#include "support/Digest.h"

/// `body` in the format of `model`.
inline std::string inEnvelopeOf(const std::string &model, std::string_view body) {
  constexpr std::size_t magicAndVersionBytes = 12;
  const std::uint64_t length = body.size();
  return model.substr(0, magicAndVersionBytes)
      .append(reinterpret_cast<const char *>(&length), sizeof length)
      .append(heddle::Digest::of(body).bytes())
      .append(body);
}
