/* The exact functions of math.h: classification, comparison, rounding and decomposition. */
#include <lc3/real.h>
#include <math.h>

int __fpclassify(double x) {
    binary32 bits = to_bits(x);
    if (!is_finite(bits)) return is_nan(bits) ? FP_NAN : FP_INFINITE;
    return bits & INFINITE ? FP_NORMAL : is_zero(bits) ? FP_ZERO : FP_SUBNORMAL;
}

int __signbit(double x) {
    return get_sign(to_bits(x)) != 0;
}

double fabs(double x) {
    return from_bits(get_magnitude(to_bits(x)));
}

double copysign(double x, double sign) {
    return from_bits(get_magnitude(to_bits(x)) | (to_bits(sign) & SIGN_BIT));
}

double fmin(double a, double b) {
    return a < b || isnan(b) ? a : b;
}

double fmax(double a, double b) {
    return a > b || isnan(b) ? a : b;
}

double fdim(double a, double b) {
    return a <= b ? 0 : a - b;
}

double trunc(double x) {
    binary32 bits = to_bits(x);
    int fraction_bits = 150 - ((high_word(bits) & 0x7F80) >> 7);
    if (fraction_bits <= 0) return x;
    return from_bits(bits & (fraction_bits > 23 ? SIGN_BIT : ~0UL << fraction_bits));
}

double floor(double x) {
    double integer = trunc(x);
    return integer > x ? integer - 1 : integer;
}

double ceil(double x) {
    return -floor(-x);
}

double round(double x) {
    double integer = trunc(x);
    return fabs(x - integer) >= 0.5 ? integer + copysign(1, x) : integer;
}

long lround(double x) {
    return (long)round(x);
}

/* Every float from 2^23 up is an integer, so adding 2^23 rounds a smaller one, ties to even. */
double rint(double x) {
    return fabs(x) < 0x1p23 ? copysign(fabs(x) + 0x1p23 - 0x1p23, x) : x;
}

double nearbyint(double x) {
    return rint(x);
}

long lrint(double x) {
    return (long)rint(x);
}

double modf(double x, double *integer) {
    *integer = trunc(x);
    return copysign(isinf(x) ? 0 : x - *integer, x);
}

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !isfinite(x)) return x;
    real r = __real_from_float(x);
    *exponent = get_binary_exponent(r);
    r.exponent -= *exponent;
    return __real_to_float(r);
}

double ldexp(double x, int exponent) {
    if (!isfinite(x)) return x;
    real r = __real_from_float(x);
    r.exponent += exponent > 1000 ? 1000 : exponent < -1000 ? -1000 : exponent;
    return __real_to_float(r);
}

double fmod(double x, double y) {
    if (isnan(x) || isnan(y)) return NAN;
    if (isinf(x) || y == 0) return __raise_domain_error();
    if (fabs(x) < fabs(y)) return x;
    struct number a, b;
    __unpack_float(to_bits(x), &a);
    __unpack_float(to_bits(y), &b);
    for (;; a.exponent--) {
        if (a.significand >= b.significand) a.significand -= b.significand;
        if (a.exponent == b.exponent) return __real_to_float(a);
        a.significand <<= 1;
    }
}
