// The device library's entry points. Compiled programs refer to these names, so they are permanent.

#include "devlib/maths/Bessel.h"
#include "devlib/maths/Complex.h"
#include "devlib/maths/DirectedRounding.h"
#include "devlib/maths/ErrorFunction.h"
#include "devlib/maths/Exact.h"
#include "devlib/maths/Fast.h"
#include "devlib/maths/Gamma.h"
#include "devlib/maths/Hyperbolic.h"
#include "devlib/maths/InverseTrigonometric.h"
#include "devlib/maths/Roots.h"

using namespace heddle::maths;

// How a function of each signature in the table passes its parameters on.
#define CALL_UNARY(T) (__x)
#define CALL_BINARY(T) (__x, __y)
#define CALL_TERNARY(T) (__x, __y, __z)
#define CALL_QUATERNARY(T) (__x, __y, __z, __w)
#define CALL_TO_INT CALL_UNARY
#define CALL_TO_LONG CALL_UNARY
#define CALL_TO_LONG_LONG CALL_UNARY
#define CALL_WITH_INT CALL_BINARY
#define CALL_WITH_LONG CALL_BINARY
#define CALL_OF_ORDER CALL_BINARY
#define CALL_OF_ARRAY CALL_BINARY
#define CALL_OF_TAG(T) <T>(__x)
#define CALL_AND_INT CALL_BINARY
#define CALL_AND_REAL CALL_BINARY
#define CALL_BINARY_AND_INT CALL_TERNARY
#define CALL_TWO_RESULTS CALL_TERNARY

#define EXPORT(signature, T, symbol, ...)                                                          \
  extern "C" __HEDDLE_##signature(T, __heddle_##symbol) { return __VA_ARGS__ CALL_##signature(T); }

// CUDA's Math API and its intrinsics.
#define __HEDDLE_MATH(name, signature, origin)                                                     \
  EXPORT(signature, float, name##f, name)                                                          \
  EXPORT(signature, double, name, name)
#define __HEDDLE_FAST(name, signature) EXPORT(signature, float, fast_##name##f, fast::name)
#include "heddle/math_table.h"

// What OpenCL has and CUDA has not.
#define EXPORT_BOTH(signature, symbol, function)                                                   \
  EXPORT(signature, float, symbol##f, function)                                                    \
  EXPORT(signature, double, symbol, function)
#define __HEDDLE_IN_PLACE(T, name) void name(T *__x)
#define CALL_IN_PLACE CALL_UNARY
EXPORT_BOTH(UNARY, acospi, acospi)
EXPORT_BOTH(UNARY, asinpi, asinpi)
EXPORT_BOTH(UNARY, atanpi, atanpi)
EXPORT_BOTH(BINARY, atan2pi, atan2pi)
EXPORT_BOTH(UNARY, tanpi, tanpi)
EXPORT_BOTH(BINARY, powr, powr)
EXPORT_BOTH(WITH_INT, rootn, rootn)
EXPORT_BOTH(AND_INT, lgamma_r, lgammaAndSign)
EXPORT_BOTH(AND_REAL, fract, fract)
EXPORT_BOTH(BINARY, maxmag, maxmag)
EXPORT_BOTH(BINARY, minmag, minmag)
EXPORT_BOTH(IN_PLACE, normalize2d, makeUnit<2>)
EXPORT_BOTH(IN_PLACE, normalize3d, makeUnit<3>)
EXPORT_BOTH(IN_PLACE, normalize4d, makeUnit<4>)
EXPORT(UNARY, float, fast_exp2f, fast::exp2)
EXPORT(BINARY, float, fast_powrf, fast::powr)

// PTX's approximate instructions.
EXPORT(UNARY, float, sin_approx_f32, fast::sin)
EXPORT(UNARY, float, cos_approx_f32, fast::cos)
EXPORT(UNARY, float, ex2_approx_f32, fast::exp2)
EXPORT(UNARY, float, lg2_approx_f32, fast::log2)
EXPORT(UNARY, float, tanh_approx_f32, fast::tanh)

// PTX's rounding modes.
#define EXPORT_ROUNDED(name, signature, suffix, mode)                                              \
  EXPORT(signature, float, name##_##suffix##_f32, directed::name<directed::Rounding::mode>)        \
  EXPORT(signature, double, name##_##suffix##_f64, directed::name<directed::Rounding::mode>)
#define EXPORT_DIRECTED(name, signature)                                                           \
  EXPORT_ROUNDED(name, signature, rz, TowardZero)                                                  \
  EXPORT_ROUNDED(name, signature, rd, Down)                                                        \
  EXPORT_ROUNDED(name, signature, ru, Up)
EXPORT_DIRECTED(add, BINARY)
EXPORT_DIRECTED(mul, BINARY)
EXPORT_DIRECTED(div, BINARY)
EXPORT_DIRECTED(fma, TERNARY)
EXPORT_DIRECTED(sqrt, UNARY)

// What clang calls for `*` and `/` on _Complex values.
#define EXPORT_COMPLEX(T, symbol, function)                                                        \
  extern "C" _Complex T __heddle_##symbol(T a, T b, T c, T d) {                                    \
    const Complex<T> result = function<T>({a, b}, {c, d});                                         \
    return __builtin_complex(result.real, result.imaginary);                                       \
  }
EXPORT_COMPLEX(float, __mulsc3, complexProduct)
EXPORT_COMPLEX(double, __muldc3, complexProduct)
EXPORT_COMPLEX(float, __divsc3, complexQuotient)
EXPORT_COMPLEX(double, __divdc3, complexQuotient)
