/* The CUDA runtime API and, in a CUDA source, the device's language. Every .cu includes it first.
 */

#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "vector_functions.h"

#ifdef __CUDACC__
#include "device_launch_parameters.h"
#include "heddle/early_registration.h"

/* These come before the standard headers, which must find the device's overloads declared. */
#include "device_functions.h"
#include "math_functions.h"

#ifdef __HEDDLE_FREESTANDING__
#include "heddle/freestanding.h"
#else
/* CUDA sources count on these without including them. */
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#if __cplusplus >= 201103L
#include <initializer_list>
#endif
#endif
#endif

#ifdef __cplusplus
#include "heddle/device_runtime.h"
#include "heddle/graph_overloads.h"
#include "heddle/runtime_overloads.h"
#endif

#endif
