// A sampler object. Kernels are given its settings, and so do not need it to live.

#pragma once

#include "api/opencl/Context.h"

namespace heddle::opencl::api {

class Sampler final : public ObjectOf<cl_sampler, CL_INVALID_SAMPLER> {
public:
  static constexpr const char *noun = "a sampler";

  /// As wide as a property, so that no wrong value is cut to a right one.
  struct Settings {
    cl_properties isNormalized;
    cl_properties addressing;
    cl_properties filter;
  };

  /// Refuses a setting that is unknown.
  Sampler(std::shared_ptr<Context> context, const Settings &settings, PropertyList properties);

  /// What a kernel is given.
  [[nodiscard]] std::uint64_t value() const { return bits; }

  const Settings settings;
  const PropertyList properties;

private:
  const unsigned bits;
};

} // namespace heddle::opencl::api
