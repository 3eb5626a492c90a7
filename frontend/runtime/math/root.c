/* Roots. The square root is computed one bit at a time, so it is correctly rounded. */
#include <lc3/real.h>
#include <math.h>

/* Returns the first 25 bits of the square root of `r`, with `low_bits` set if it is inexact. */
static struct number compute_leading_root(real r) {
    unsigned long bits = r.significand, root = 0;
    long remainder = 0;
    if (r.exponent & 1) bits >>= 1, r.exponent++;
    for (int step = 25; step; step--) {
        for (int twice = 2; twice; twice--) {
            remainder = remainder << 1 | ((long)bits < 0);
            bits <<= 1;
        }
        root <<= 1;
        long difference = remainder + ~(root << 1);
        if (difference >= 0) remainder = difference, root |= 1;
    }
    return (struct number){0, r.exponent / 2 - 9, root, remainder != 0};
}

double sqrt(double x) {
    if (x < 0) return __raise_domain_error();
    if (x == 0 || !isfinite(x)) return x;
    return __real_to_float(compute_leading_root(__real_from_float(x)));
}

/* One step of Newton's method supplies the remaining bits. */
real __real_sqrt(real r) {
    if (!r.significand) return r;
    real estimate = compute_leading_root(r);
    estimate = __real_from_parts(0, estimate.significand, estimate.exponent);
    real sum = __real_add(estimate, __real_divide(r, estimate));
    sum.exponent--;
    return sum;
}

double hypot(double x, double y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    if (isnan(x) || isnan(y)) return NAN;
    real a = __real_from_float(x), b = __real_from_float(y);
    return __real_to_float(__real_sqrt(__real_add(__real_multiply(a, a), __real_multiply(b, b))));
}

double cbrt(double x) {
    if (x == 0 || !isfinite(x)) return x;
    real r = __real_from_float(fabs(x));
    int thirds = get_binary_exponent(r) / 3;
    r.exponent -= 3 * thirds;
    r = __real_exp(__real_divide(__real_log(r), REAL(0xC0000000, 2)));
    r.exponent += thirds;
    return copysign(__real_to_float(r), x);
}
