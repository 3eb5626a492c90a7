/* The error function: a series below 1, and a continued fraction for its complement above 1. */
#include <lc3/real.h>
#include <math.h>

#define INVERSE_SQRT_PI REAL(0x906EBA82, 0)

enum { SERIES_TERMS = 13, FRACTION_TERMS = 34 };

/* Returns 2 * x * e^(-x^2) / sqrt(pi). */
static real compute_common_factor(real x) {
    /* x^2 is split as high^2 + (x - high) * (x + high), so that its larger part is exact. */
    real high = x;
    high.significand &= 0xFFFF0000;
    real large = __real_multiply(high, high);
    real small = __real_multiply(__real_subtract(x, high), __real_add(x, high));
    large.sign = small.sign = 0x8000;
    x.exponent++;
    return __real_multiply(__real_multiply(x, INVERSE_SQRT_PI),
                           __real_multiply(__real_exp(large), __real_exp(small)));
}

/* Returns erf(|x|) if |x| < 1, and otherwise erfc(|x|). `x` must be finite. */
static real compute_smaller_part(double x) {
    real a = __real_from_float(fabs(x)), z = __real_multiply(a, a), sum = ONE;
    z.exponent++;
    if (fabs(x) < 1) {
        /* With z = 2 * x^2, the sum is 1 + z/3 * (1 + z/5 * (1 + ...)). */
        for (int n = SERIES_TERMS; n; n--) {
            real ratio = __real_divide(z, __real_from_int(2 * n + 1));
            sum = __real_add(ONE, __real_multiply(sum, ratio));
        }
        return __real_multiply(compute_common_factor(a), sum);
    }
    /* The denominator is z + 1 - 1*2 / (z + 5 - 3*4 / (z + 9 - ...)). */
    sum = __real_add(z, __real_from_int(2 * FRACTION_TERMS));
    for (int n = FRACTION_TERMS; n; n--) {
        real tail = __real_divide(__real_from_int((2 * n - 1) * 2 * n), sum);
        sum = __real_subtract(__real_add(z, __real_from_int(4 * n - 3)), tail);
    }
    return __real_divide(compute_common_factor(a), sum);
}

double erf(double x) {
    if (!(fabs(x) < 4)) return isnan(x) ? x : copysign(1, x);
    real part = compute_smaller_part(x);
    return copysign(__real_to_float(fabs(x) < 1 ? part : __real_subtract(ONE, part)), x);
}

double erfc(double x) {
    if (!isfinite(x)) return isnan(x) ? x : x < 0 ? 2 : 0;
    real part = compute_smaller_part(x);
    if (x >= 1) return __real_to_float(part);
    part.sign = x > -1 && x < 0 ? 0 : 0x8000;
    return __real_to_float(__real_add(__real_from_int(x > -1 ? 1 : 2), part));
}
