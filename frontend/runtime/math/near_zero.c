/* Logarithms, exponentials and inverse hyperbolic functions that are accurate near a zero result.
   Each avoids subtracting nearly equal numbers. */
#include <errno.h>
#include <lc3/real.h>
#include <math.h>

#define TWO REAL(0x80000000, 2)

/* Returns ln(1 + r), for r > -1. */
real __real_log1p(real r) {
    if (get_binary_exponent(r) > -2) return __real_log(__real_add(ONE, r));
    r = __arctangent_series(__real_divide(r, __real_add(TWO, r)), 0);
    r.exponent++;
    return r;
}

double log1p(double x) {
    if (x <= -1 || !isfinite(x)) return log(x + 1);
    return __real_to_float(__real_log1p(__real_from_float(x)));
}

double expm1(double x) {
    if (!isfinite(x)) return x < 0 ? -1 : x;
    real r = __real_from_float(x);
    if (get_binary_exponent(r) > 0) return __real_to_float(__real_subtract(__real_exp(r), ONE));
    /* e^x - 1 = 2 * e^(x/2) * sinh(x/2) */
    r.exponent--;
    r = __real_multiply(__real_exp(r), __sine_series(r, 0));
    r.exponent++;
    return __real_to_float(r);
}

/* asinh(a) = ln(1 + a + a^2 / (1 + sqrt(1 + a^2))) */
double asinh(double x) {
    if (!isfinite(x)) return x;
    real a = __real_from_float(fabs(x)), square = __real_multiply(a, a);
    real divisor = __real_add(ONE, __real_sqrt(__real_add(ONE, square)));
    real result = __real_log1p(__real_add(a, __real_divide(square, divisor)));
    return copysign(__real_to_float(result), x);
}

/* acosh(1 + t) = ln(1 + t + sqrt(t * (t + 2))) */
double acosh(double x) {
    if (x < 1) return __raise_domain_error();
    if (!isfinite(x)) return x;
    real t = __real_subtract(__real_from_float(x), ONE);
    real root = __real_sqrt(__real_multiply(t, __real_add(t, TWO)));
    return __real_to_float(__real_log1p(__real_add(t, root)));
}

/* atanh(a) = ln(1 + 2a / (1 - a)) / 2 */
double atanh(double x) {
    if (!(fabs(x) <= 1)) return isnan(x) ? x : __raise_domain_error();
    if (fabs(x) == 1) {
        errno = ERANGE;
        return copysign(INFINITY, x);
    }
    real a = __real_from_float(fabs(x)), ratio = __real_divide(a, __real_subtract(ONE, a));
    ratio.exponent++;
    real result = __real_log1p(ratio);
    result.exponent--;
    return copysign(__real_to_float(result), x);
}
