#include "api/opencl/Sampler.h"

#include "module/OpenClHandles.h"

namespace heddle::opencl::api {
namespace {

unsigned bitsOfAddressing(cl_properties mode) {
  switch (mode) {
  case CL_ADDRESS_NONE:
    return 0;
  case CL_ADDRESS_CLAMP_TO_EDGE:
    return sampler::clampToEdge;
  case CL_ADDRESS_CLAMP:
    return sampler::clamp;
  case CL_ADDRESS_REPEAT:
    return sampler::repeat;
  case CL_ADDRESS_MIRRORED_REPEAT:
    return sampler::mirroredRepeat;
  default:
    refuse(CL_INVALID_VALUE, "{:#x} is no addressing mode", mode);
  }
}

unsigned bitsOf(const Sampler::Settings &settings) {
  require(settings.isNormalized <= CL_TRUE, CL_INVALID_VALUE,
          "coordinates are normalised or not, and {} is neither CL_TRUE nor CL_FALSE",
          settings.isNormalized);
  require(settings.filter == CL_FILTER_NEAREST || settings.filter == CL_FILTER_LINEAR,
          CL_INVALID_VALUE, "{:#x} is no filter mode", settings.filter);
  return (settings.isNormalized == CL_TRUE ? sampler::normalized : 0) |
         bitsOfAddressing(settings.addressing) |
         (settings.filter == CL_FILTER_LINEAR ? sampler::linear : sampler::nearest);
}

} // namespace

Sampler::Sampler(std::shared_ptr<Context> context, const Settings &settings,
                 PropertyList properties)
    : ObjectOf(std::move(context)), settings(settings), properties(std::move(properties)),
      bits(bitsOf(settings)) {}

} // namespace heddle::opencl::api
