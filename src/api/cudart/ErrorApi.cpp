// Each thread's last error, and the errors' names.

#include "api/cudacore/Entry.h"
#include "api/cudacore/ErrorEvents.h"

using namespace heddle::cuda;

cudaError_t cudaPeekAtLastError() {
  const cudaError_t error = pendingError();
  announceFetch(error);
  return error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = pendingError();
  announceFetch(error);
  forgetError(error);
  return error;
}

const char *cudaGetErrorName(cudaError_t error) { return textOf(valueOf(error)).name; }

const char *cudaGetErrorString(cudaError_t error) { return textOf(valueOf(error)).description; }
