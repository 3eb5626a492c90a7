/* Mathematical functions. */
#ifndef __MATH_H
#define __MATH_H

typedef float float_t;
typedef double double_t;

#define INFINITY (1.0F / 0.0F)
#define NAN (0.0F / 0.0F)
#define HUGE_VAL INFINITY
#define HUGE_VALF INFINITY
#define HUGE_VALL INFINITY

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO

#define M_E 2.718281828
#define M_LOG2E 1.442695041
#define M_LOG10E 0.434294482
#define M_LN2 0.693147181
#define M_LN10 2.302585093
#define M_PI 3.141592654
#define M_PI_2 1.570796327
#define M_PI_4 0.785398163
#define M_1_PI 0.318309886
#define M_2_PI 0.636619772
#define M_2_SQRTPI 1.128379167
#define M_SQRT2 1.414213562
#define M_SQRT1_2 0.707106781

#define FP_ZERO 0
#define FP_SUBNORMAL 1
#define FP_NORMAL 2
#define FP_INFINITE 3
#define FP_NAN 4
#define FP_ILOGB0 (-32767)
#define FP_ILOGBNAN 32767

int __fpclassify(double);
int __signbit(double);
#define fpclassify(x) __fpclassify(x)
#define signbit(x) __signbit(x)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isfinite(x) (fpclassify(x) < FP_INFINITE)
#define isinf(x) (fpclassify(x) == FP_INFINITE)
#define isnan(x) (fpclassify(x) == FP_NAN)

#define isgreater __builtin_isgreater
#define isgreaterequal __builtin_isgreaterequal
#define isless __builtin_isless
#define islessequal __builtin_islessequal
#define islessgreater __builtin_islessgreater
#define isunordered __builtin_isunordered

/* Functions of one type share a declaration, which is quicker to compile. */
typedef double __unary(double), __binary(double, double);
__unary fabs, trunc, floor, ceil, round, rint, nearbyint, sqrt, cbrt, exp, exp2, log, log2, log10,
    sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, expm1, log1p, logb, asinh, acosh, atanh, erf,
    erfc, lgamma, tgamma;
__binary copysign, fmin, fmax, fdim, fmod, hypot, pow, atan2, remainder, nextafter;
double modf(double, double *);
double frexp(double, int *);
double ldexp(double, int);
long lround(double);
long lrint(double);
double remquo(double, double, int *);
int ilogb(double);
double scalbn(double, int);
double scalbln(double, long);
double nexttoward(double, long double);
double nan(const char *);
double fma(double, double, double);

typedef float __unaryf(float), __binaryf(float, float);
__unaryf fabsf, truncf, floorf, ceilf, roundf, rintf, nearbyintf, sqrtf, cbrtf, expf, exp2f, logf,
    log2f, log10f, sinf, cosf, tanf, asinf, acosf, atanf, sinhf, coshf, tanhf, expm1f, log1pf,
    logbf, asinhf, acoshf, atanhf, erff, erfcf, lgammaf, tgammaf;
__binaryf copysignf, fminf, fmaxf, fdimf, fmodf, hypotf, powf, atan2f, remainderf, nextafterf;
float modff(float, float *);
float frexpf(float, int *);
float ldexpf(float, int);
long lroundf(float);
long lrintf(float);
float remquof(float, float, int *);
int ilogbf(float);
float scalbnf(float, int);
float scalblnf(float, long);
float nexttowardf(float, long double);
float nanf(const char *);
float fmaf(float, float, float);

typedef long double __unaryl(long double), __binaryl(long double, long double);
__unaryl fabsl, truncl, floorl, ceill, roundl, rintl, nearbyintl, sqrtl, cbrtl, expl, exp2l, logl,
    log2l, log10l, sinl, cosl, tanl, asinl, acosl, atanl, sinhl, coshl, tanhl, expm1l, log1pl,
    logbl, asinhl, acoshl, atanhl, erfl, erfcl, lgammal, tgammal;
__binaryl copysignl, fminl, fmaxl, fdiml, fmodl, hypotl, powl, atan2l, remainderl, nextafterl;
long double modfl(long double, long double *);
long double frexpl(long double, int *);
long double ldexpl(long double, int);
long lroundl(long double);
long lrintl(long double);
long double remquol(long double, long double, int *);
int ilogbl(long double);
long double scalbnl(long double, int);
long double scalblnl(long double, long);
long double nexttowardl(long double, long double);
long double nanl(const char *);
long double fmal(long double, long double, long double);

#endif
