#include "api/opencl/Queue.h"

using namespace heddle::opencl::api;

namespace {

/// The new context's callback hears of what `findDevices` refuses.
cl_context createContext(const cl_context_properties *list, Context::Callback callback, void *data,
                         const auto &findDevices) {
  Entry::concern(
      std::make_shared<Context>(std::vector<cl_device_id>(), PropertyList(), callback, data));
  PropertyList properties(list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC},
                          CL_INVALID_PROPERTY);
  if (const cl_properties *platform = properties.find(CL_CONTEXT_PLATFORM))
    require(reinterpret_cast<cl_platform_id>(*platform) == platformHandle(), CL_INVALID_PLATFORM,
            "{:#x} is not Heddle's platform", *platform);
  require(properties.valueOr(CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE) <= CL_TRUE,
          CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
  require(callback != nullptr || data == nullptr, CL_INVALID_VALUE,
          "there is data for a callback, and no callback");
  return std::make_shared<Context>(findDevices(), std::move(properties), callback, data)->publish();
}

} // namespace

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, Context::Callback callback, void *data,
                           cl_int *error) {
  return entry(error, [&] {
    return createContext(properties, callback, data, [&] {
      std::vector<cl_device_id> distinct;
      for (cl_device_id device : filledListOf(count, devices, "devices")) {
        requireDevice(device);
        if (std::ranges::count(distinct, device) == 0)
          distinct.push_back(device);
      }
      return distinct;
    });
  });
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   Context::Callback callback, void *data, cl_int *error) {
  return entry(error, [&] {
    return createContext(properties, callback, data, [&] { return findDevices(type); });
  });
}

cl_int clRetainContext(cl_context context) { return retainEntry<Context>(context); }
cl_int clReleaseContext(cl_context context) { return releaseHeldEntry<Context>(context); }

cl_int clSetContextDestructorCallback(cl_context context,
                                      void(CL_CALLBACK *callback)(cl_context, void *), void *data) {
  return destructorEntry<Context>(context, callback, data);
}

cl_int clGetContextInfo(cl_context handle, cl_context_info query, size_t room, void *value,
                        size_t *size) {
  return entry([&] {
    const auto context = unwrap<Context>(handle);
    const Answer answer(room, value, size);
    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return answer.value<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES:
      return answer.value<cl_uint>(context->devices.size());
    case CL_CONTEXT_DEVICES:
      return answer.list<cl_device_id>(context->devices);
    case CL_CONTEXT_PROPERTIES:
      return answer.list<cl_properties>(context->properties.words);
    default:
      Answer::unknown(query);
    }
  });
}
