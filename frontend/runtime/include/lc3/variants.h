/* Private to the library: the float and long double forms of math.h's functions. All floating
   types have the same format, so each is a wrapper. The includer defines TYPE and NAME(name). */
#include <math.h>

#define UNARY(name) TYPE NAME(name)(TYPE x) { return name(x); }
#define BINARY(name) TYPE NAME(name)(TYPE x, TYPE y) { return name(x, y); }

UNARY(fabs) UNARY(trunc) UNARY(floor) UNARY(ceil) UNARY(round) UNARY(rint) UNARY(nearbyint)
UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(log) UNARY(log2) UNARY(log10) UNARY(sin)
UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(expm1) UNARY(log1p) UNARY(logb) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf) UNARY(erfc)
UNARY(lgamma) UNARY(tgamma) BINARY(copysign) BINARY(fmin) BINARY(fmax) BINARY(fdim) BINARY(fmod)
BINARY(hypot) BINARY(pow) BINARY(atan2) BINARY(remainder) BINARY(nextafter)

TYPE NAME(modf)(TYPE x, TYPE *integer) { return modf(x, (double *)integer); }
TYPE NAME(frexp)(TYPE x, int *exponent) { return frexp(x, exponent); }
TYPE NAME(ldexp)(TYPE x, int exponent) { return ldexp(x, exponent); }
TYPE NAME(scalbn)(TYPE x, int exponent) { return scalbn(x, exponent); }
TYPE NAME(scalbln)(TYPE x, long exponent) { return scalbln(x, exponent); }
TYPE NAME(remquo)(TYPE x, TYPE y, int *quotient) { return remquo(x, y, quotient); }
TYPE NAME(nexttoward)(TYPE x, long double y) { return nexttoward(x, y); }
TYPE NAME(nan)(const char *payload) { return nan(payload); }
TYPE NAME(fma)(TYPE x, TYPE y, TYPE z) { return fma(x, y, z); }
long NAME(lround)(TYPE x) { return lround(x); }
long NAME(lrint)(TYPE x) { return lrint(x); }
int NAME(ilogb)(TYPE x) { return ilogb(x); }
