/* Stands in front of Open MPI's header of this name. On the CPU, device memory is the host's, so
   every MPI takes device pointers, whatever it was built with. On a real GPU the MPI must answer.
 */

#pragma GCC system_header

#if __has_include_next(<mpi-ext.h>)
#include_next <mpi-ext.h>
#else
#include <mpi.h>
#endif

#ifndef __HEDDLE_MPI_EXT_H__
#define __HEDDLE_MPI_EXT_H__

#include <stdlib.h>
#include <string.h>

static __inline__ int __heddle_mpi_takes_device_pointers(void) {
  const char *__device = getenv("HEDDLE_DEVICE");
  if (!__device || strcmp(__device, "nvidia") != 0)
    return 1;
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support();
#else
  return 0;
#endif
}

#undef MPIX_CUDA_AWARE_SUPPORT
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_Query_cuda_support __heddle_mpi_takes_device_pointers

#endif
