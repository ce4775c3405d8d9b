// Exponentials, logarithms, powers and the hyperbolic functions.

#include "accuracy.h"

using namespace accuracy;

STANDARD(exp, (x), 2, 1, -750, 750)
STANDARD(exp2, (x), 2, 1, -1100, 1100)
STANDARD(exp10, (x), 2, 1, -330, 330)
STANDARD(expm1, (x), 1, 1, -50, 720)
STANDARD(log, (x), 1, 1, 0, 8)
STANDARD(log2, (x), 1, 1, 0, 8)
STANDARD(log10, (x), 2, 1, 0, 16)
STANDARD(log1p, (x), 1, 1, -1, 8)
STANDARD(pow, (x, y), 4, 2, -20, 20, -40, 40)
// The error of the logarithm counts most where the result is about to overflow.
CASE(powfNearOverflow, float, powf(x, y), powl(x, y), ulps(4), 0.6, 1.6, -300, 300)
CASE(powNearOverflow, double, pow(x, y), powl(x, y), ulps(2), 0.6, 1.6, -2200, 2200)
// The exponents that take no logarithm, and their neighbours.
CASE(powfOfHalves, float, powf(x, n / 2.0f), powl(x, n / 2.0L), ulps(4), -20, 20, 0, 0, 0, 9)
CASE(powOfHalves, double, pow(x, n / 2.0), powl(x, n / 2.0L), ulps(2), -20, 20, 0, 0, 0, 9)
CASE(powfOfInt, float, pow(x, n), powl(x, n), ulps(4), -20, 20, 0, 0, -20, 20)
CASE(powOfInt, double, pow(x, n), powl(x, n), ulps(2), -20, 20, 0, 0, -20, 20)

STANDARD(sinh, (x), 3, 2, -720, 720)
STANDARD(cosh, (x), 2, 1, -720, 720)
STANDARD(tanh, (x), 2, 1, -21, 21)
STANDARD(asinh, (x), 3, 3, -10, 10)
STANDARD(acosh, (x), 4, 3, 1, 3)
STANDARD(atanh, (x), 3, 2, -1, 1)

int main(int argc, char **argv) { return run(argc, argv); }
