// Making samplers, and asking about them.

#include "api/opencl/Sampler.h"

using namespace heddle::opencl::api;

cl_sampler clCreateSampler(cl_context context, cl_bool isNormalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *error) {
  return entry(error, [&] {
    const Sampler::Settings settings{isNormalized, addressing, filter};
    return std::make_shared<Sampler>(unwrap<Context>(context), settings, PropertyList())->publish();
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties *list,
                                         cl_int *error) {
  return entry(error, [&] {
    auto context = unwrap<Context>(handle);
    PropertyList properties(
        list, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
        CL_INVALID_VALUE);
    const Sampler::Settings settings{
        properties.valueOr(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
        properties.valueOr(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
        properties.valueOr(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)};
    return std::make_shared<Sampler>(std::move(context), settings, std::move(properties))
        ->publish();
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainEntry<Sampler>(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return releaseEntry<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info query, size_t room, void *value,
                        size_t *size) {
  return entry([&] {
    const auto sampler = unwrap<Sampler>(handle);
    const Answer answer(room, value, size);
    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return answer.value<cl_uint>(sampler->references());
    case CL_SAMPLER_CONTEXT:
      return answer.value<cl_context>(sampler->context->handle());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return answer.value<cl_bool>(sampler->settings.isNormalized);
    case CL_SAMPLER_ADDRESSING_MODE:
      return answer.value<cl_addressing_mode>(sampler->settings.addressing);
    case CL_SAMPLER_FILTER_MODE:
      return answer.value<cl_filter_mode>(sampler->settings.filter);
    case CL_SAMPLER_PROPERTIES:
      return answer.list<cl_properties>(sampler->properties.words);
    default:
      Answer::unknown(query);
    }
  });
}
