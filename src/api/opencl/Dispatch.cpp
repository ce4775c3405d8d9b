// The table that the loader calls through, and the functions of extensions. No slot is null.

#include "api/opencl/Object.h"
#include "api/opencl/Platform.h"

#include <tuple>

namespace heddle::opencl::api {
namespace {

/// Stands for a function of an extension that the device does not report.
template <typename Result, typename... Parameters>
Result CL_API_CALL absent([[maybe_unused]] Parameters... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    if (cl_int *error = std::get<sizeof...(Parameters) - 1>(std::tie(arguments...)))
      *error = CL_INVALID_OPERATION;
    return nullptr;
  }
}

template <typename Result, typename... Parameters>
void leaveAbsent(Result(CL_API_CALL *&slot)(Parameters...)) {
  slot = absent<Result, Parameters...>;
}

/// Windows's functions have no type here.
void leaveAbsent(void *&slot) { slot = reinterpret_cast<void *>(absent<cl_int>); }

cl_icd_dispatch makeTable() {
  cl_icd_dispatch table{};
#define PRESENT(name) table.name = name
#define ABSENT(name) leaveAbsent(table.name)
  PRESENT(clGetPlatformIDs);
  PRESENT(clGetPlatformInfo);
  PRESENT(clGetDeviceIDs);
  PRESENT(clGetDeviceInfo);
  PRESENT(clCreateContext);
  PRESENT(clCreateContextFromType);
  PRESENT(clRetainContext);
  PRESENT(clReleaseContext);
  PRESENT(clGetContextInfo);
  PRESENT(clCreateCommandQueue);
  PRESENT(clRetainCommandQueue);
  PRESENT(clReleaseCommandQueue);
  PRESENT(clGetCommandQueueInfo);
  PRESENT(clSetCommandQueueProperty);
  PRESENT(clCreateBuffer);
  PRESENT(clRetainMemObject);
  PRESENT(clReleaseMemObject);
  PRESENT(clGetMemObjectInfo);
  PRESENT(clCreateProgramWithSource);
  PRESENT(clCreateProgramWithBinary);
  PRESENT(clRetainProgram);
  PRESENT(clReleaseProgram);
  PRESENT(clBuildProgram);
  PRESENT(clUnloadCompiler);
  PRESENT(clGetProgramInfo);
  PRESENT(clGetProgramBuildInfo);
  PRESENT(clCreateKernel);
  PRESENT(clCreateKernelsInProgram);
  PRESENT(clRetainKernel);
  PRESENT(clReleaseKernel);
  PRESENT(clSetKernelArg);
  PRESENT(clGetKernelInfo);
  PRESENT(clGetKernelWorkGroupInfo);
  PRESENT(clWaitForEvents);
  PRESENT(clGetEventInfo);
  PRESENT(clRetainEvent);
  PRESENT(clReleaseEvent);
  PRESENT(clGetEventProfilingInfo);
  PRESENT(clFlush);
  PRESENT(clFinish);
  PRESENT(clEnqueueReadBuffer);
  PRESENT(clEnqueueWriteBuffer);
  PRESENT(clEnqueueCopyBuffer);
  PRESENT(clEnqueueMapBuffer);
  PRESENT(clEnqueueUnmapMemObject);
  PRESENT(clEnqueueNDRangeKernel);
  PRESENT(clEnqueueTask);
  PRESENT(clEnqueueNativeKernel);
  PRESENT(clEnqueueMarker);
  PRESENT(clEnqueueWaitForEvents);
  PRESENT(clEnqueueBarrier);
  PRESENT(clGetExtensionFunctionAddress);
  PRESENT(clSetEventCallback);
  PRESENT(clCreateSubBuffer);
  PRESENT(clCreatePipe);
  PRESENT(clGetPipeInfo);
  PRESENT(clSetMemObjectDestructorCallback);
  PRESENT(clCreateUserEvent);
  PRESENT(clSetUserEventStatus);
  PRESENT(clEnqueueReadBufferRect);
  PRESENT(clEnqueueWriteBufferRect);
  PRESENT(clEnqueueCopyBufferRect);
  PRESENT(clCreateSubDevices);
  PRESENT(clRetainDevice);
  PRESENT(clReleaseDevice);
  PRESENT(clCreateProgramWithBuiltInKernels);
  PRESENT(clCompileProgram);
  PRESENT(clLinkProgram);
  PRESENT(clUnloadPlatformCompiler);
  PRESENT(clGetKernelArgInfo);
  PRESENT(clEnqueueFillBuffer);
  PRESENT(clEnqueueMigrateMemObjects);
  PRESENT(clEnqueueMarkerWithWaitList);
  PRESENT(clEnqueueBarrierWithWaitList);
  PRESENT(clGetExtensionFunctionAddressForPlatform);
  PRESENT(clCreateCommandQueueWithProperties);
  PRESENT(clSVMAlloc);
  PRESENT(clSVMFree);
  PRESENT(clEnqueueSVMFree);
  PRESENT(clEnqueueSVMMemcpy);
  PRESENT(clEnqueueSVMMemFill);
  PRESENT(clEnqueueSVMMap);
  PRESENT(clEnqueueSVMUnmap);
  PRESENT(clSetKernelArgSVMPointer);
  PRESENT(clSetKernelExecInfo);
  PRESENT(clCloneKernel);
  PRESENT(clCreateProgramWithIL);
  PRESENT(clEnqueueSVMMigrateMem);
  PRESENT(clGetDeviceAndHostTimer);
  PRESENT(clGetHostTimer);
  PRESENT(clGetKernelSubGroupInfo);
  PRESENT(clSetDefaultDeviceCommandQueue);
  PRESENT(clSetProgramReleaseCallback);
  PRESENT(clSetProgramSpecializationConstant);
  PRESENT(clCreateBufferWithProperties);
  PRESENT(clSetContextDestructorCallback);
  PRESENT(clCreateImage2D);
  PRESENT(clCreateImage3D);
  PRESENT(clGetSupportedImageFormats);
  PRESENT(clGetImageInfo);
  PRESENT(clCreateSampler);
  PRESENT(clRetainSampler);
  PRESENT(clReleaseSampler);
  PRESENT(clGetSamplerInfo);
  PRESENT(clEnqueueReadImage);
  PRESENT(clEnqueueWriteImage);
  PRESENT(clEnqueueCopyImage);
  PRESENT(clEnqueueCopyImageToBuffer);
  PRESENT(clEnqueueCopyBufferToImage);
  PRESENT(clEnqueueMapImage);
  PRESENT(clCreateImage);
  PRESENT(clEnqueueFillImage);
  PRESENT(clCreateSamplerWithProperties);
  PRESENT(clCreateImageWithProperties);
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;

  ABSENT(clCreateFromGLBuffer);
  ABSENT(clCreateFromGLTexture2D);
  ABSENT(clCreateFromGLTexture3D);
  ABSENT(clCreateFromGLRenderbuffer);
  ABSENT(clGetGLObjectInfo);
  ABSENT(clGetGLTextureInfo);
  ABSENT(clEnqueueAcquireGLObjects);
  ABSENT(clEnqueueReleaseGLObjects);
  ABSENT(clGetGLContextInfoKHR);
  ABSENT(clCreateEventFromGLsyncKHR);
  ABSENT(clCreateFromGLTexture);
  ABSENT(clCreateFromEGLImageKHR);
  ABSENT(clEnqueueAcquireEGLObjectsKHR);
  ABSENT(clEnqueueReleaseEGLObjectsKHR);
  ABSENT(clCreateEventFromEGLSyncKHR);
  ABSENT(clCreateSubDevicesEXT);
  ABSENT(clGetDeviceIDsFromD3D10KHR);
  ABSENT(clCreateFromD3D10BufferKHR);
  ABSENT(clCreateFromD3D10Texture2DKHR);
  ABSENT(clCreateFromD3D10Texture3DKHR);
  ABSENT(clEnqueueAcquireD3D10ObjectsKHR);
  ABSENT(clEnqueueReleaseD3D10ObjectsKHR);
  ABSENT(clGetDeviceIDsFromD3D11KHR);
  ABSENT(clCreateFromD3D11BufferKHR);
  ABSENT(clCreateFromD3D11Texture2DKHR);
  ABSENT(clCreateFromD3D11Texture3DKHR);
  ABSENT(clCreateFromDX9MediaSurfaceKHR);
  ABSENT(clEnqueueAcquireD3D11ObjectsKHR);
  ABSENT(clEnqueueReleaseD3D11ObjectsKHR);
  ABSENT(clGetDeviceIDsFromDX9MediaAdapterKHR);
  ABSENT(clEnqueueAcquireDX9MediaSurfacesKHR);
  ABSENT(clEnqueueReleaseDX9MediaSurfacesKHR);
#undef PRESENT
#undef ABSENT
  return table;
}

template <typename Function>
void *addressOf(Function *function) {
  return reinterpret_cast<void *>(function);
}

} // namespace

const cl_icd_dispatch &dispatchTable() {
  static const cl_icd_dispatch table = makeTable();
  return table;
}

} // namespace heddle::opencl::api

using namespace heddle::opencl::api;

void *clGetExtensionFunctionAddress(const char *name) {
  const std::pair<std::string_view, void *> functions[] = {
      {"clIcdGetPlatformIDsKHR", addressOf(clIcdGetPlatformIDsKHR)},
      {"clCreateCommandQueueWithPropertiesKHR", addressOf(clCreateCommandQueueWithProperties)},
      {"clCreateProgramWithILKHR", addressOf(clCreateProgramWithIL)},
      {"clGetKernelSubGroupInfoKHR", addressOf(clGetKernelSubGroupInfo)},
      {"clGetKernelSuggestedLocalWorkSizeKHR", addressOf(clGetKernelSuggestedLocalWorkSizeKHR)},
  };
  for (const auto &[known, address] : functions)
    if (name != nullptr && known == name)
      return address;
  return nullptr;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  return platform == platformHandle() ? clGetExtensionFunctionAddress(name) : nullptr;
}
