/* Exponentials, logarithms, powers and hyperbolic functions. Each factors out a power of two and
   evaluates a short series for the remainder. */
#include <errno.h>
#include <lc3/real.h>
#include <math.h>

#define LN_2 REAL(0xB17217F8, 0)
#define LOG2_E REAL(0xB8AA3B29, 1)
#define LOG10_E REAL(0xDE5BD8A9, -1)
#define SQRT_HALF_BITS 0xB504F334

real __real_from_int(int n) {
    return n < 0 ? __real_from_parts(0x8000, -n, 0) : __real_from_parts(0, n, 0);
}

/* Returns the integer part of `r`, which must be below 2^15. */
static int to_int(real r) {
    __shift_significand_right(&r, -r.exponent);
    return r.sign ? -(int)r.significand : (int)r.significand;
}

real __real_exp(real r) {
    static const unsigned long terms[] = {
        UNIT / 39916800, UNIT / 3628800, UNIT / 362880, UNIT / 40320, UNIT / 5040, UNIT / 720,
        UNIT / 120,      UNIT / 24,      UNIT / 6,      UNIT / 2,     UNIT,        UNIT,       0,
    };
    if (get_binary_exponent(r) > 7) return REAL(UNIT, r.sign ? -500 : 500);

    /* ln 2 is split into two parts. The first is short enough that its product with `power_of_two`
       is exact. */
    int power_of_two = to_int(__real_multiply(r, LOG2_E));
    r = __real_subtract(r, __real_multiply(__real_from_int(power_of_two), REAL(0xB1721700, 0)));
    r = __real_subtract(r, __real_multiply(__real_from_int(power_of_two), REAL(0xF7D1CF7A, -24)));

    /* The series for a positive argument could reach 2, so evaluate it for the negated argument. */
    int invert = !r.sign;
    r.sign = 0x8000;
    r = __real_series(r, terms);
    if (invert) r = __real_divide(ONE, r);
    r.exponent += power_of_two;
    return r;
}

/* Returns ln(r / 2^n), and stores in `*power_of_two` the n that brings that quotient nearest to
   1. */
static real compute_reduced_log(real r, int *power_of_two) {
    *power_of_two = get_binary_exponent(r) - (r.significand < SQRT_HALF_BITS);
    r.exponent -= *power_of_two;
    r = __arctangent_series(__real_divide(__real_subtract(r, ONE), __real_add(r, ONE)), 0);
    r.exponent++;
    return r;
}

real __real_log(real r) {
    int power_of_two;
    r = compute_reduced_log(r, &power_of_two);
    return __real_add(r, __real_multiply(__real_from_int(power_of_two), LN_2));
}

double exp(double x) {
    if (!isfinite(x)) return x < 0 ? 0 : x;
    return __real_to_float(__real_exp(__real_from_float(x)));
}

double exp2(double x) {
    if (!(fabs(x) < 256)) return exp(x);
    int power_of_two = (int)x;
    real r = __real_exp(__real_multiply(__real_from_float(x - power_of_two), LN_2));
    r.exponent += power_of_two;
    return __real_to_float(r);
}

static double compute_log(double x, real log_of_e) {
    if (x < 0) return __raise_domain_error();
    if (x == 0) {
        errno = ERANGE;
        return -INFINITY;
    }
    return isfinite(x) ? __real_to_float(__real_multiply(__real_log(__real_from_float(x)), log_of_e))
                       : x;
}

double log(double x) { return compute_log(x, ONE); }
double log2(double x) { return compute_log(x, LOG2_E); }
double log10(double x) { return compute_log(x, LOG10_E); }

/* Exponentiation by squaring, which is exact whenever the result is representable as a float. */
static real raise_to_integer(real base, int exponent) {
    real result = ONE;
    for (int bit = 1, remaining = exponent < 0 ? -exponent : exponent; remaining; bit <<= 1) {
        if (remaining & bit) result = __real_multiply(result, base);
        remaining &= ~bit;
        if (remaining) base = __real_multiply(base, base);
    }
    return exponent < 0 ? __real_divide(ONE, result) : result;
}

static double raise_positive(double x, double y) {
    if (x == 1) return 1;
    if (x == 0 && y < 0) errno = ERANGE;
    if (x == 0 || isinf(x) || isinf(y)) return (x > 1) == (y > 0) ? INFINITY : 0;
    if (fabs(y) <= 64 && y == trunc(y))
        return __real_to_float(raise_to_integer(__real_from_float(x), (int)y));
    return __real_to_float(
        __real_exp(__real_multiply(__real_from_float(y), __real_log(__real_from_float(x)))));
}

double pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return NAN;
    if (!signbit(x)) return raise_positive(x, y);
    if (y != trunc(y) && x != 0 && isfinite(x)) return __raise_domain_error();
    int odd = isfinite(y) && fabs(fmod(y, 2)) == 1;
    return odd ? -raise_positive(-x, y) : raise_positive(-x, y);
}

/* Returns (e^x + e^-x) / 2, or (e^x - e^-x) / 2 if `sign` is set. */
static real compute_hyperbolic(real x, unsigned sign) {
    if (sign && get_binary_exponent(x) < 0) return __sine_series(x, 0);
    real rising = __real_exp(x), falling = __real_divide(ONE, rising);
    falling.sign = sign;
    real sum = __real_add(rising, falling);
    sum.exponent--;
    return sum;
}

double sinh(double x) {
    return isfinite(x) ? __real_to_float(compute_hyperbolic(__real_from_float(x), 0x8000)) : x;
}

double cosh(double x) {
    return isfinite(x) ? __real_to_float(compute_hyperbolic(__real_from_float(x), 0)) : fabs(x);
}

double tanh(double x) {
    if (!isfinite(x)) return isnan(x) ? x : copysign(1, x);
    return __real_to_float(__real_divide(compute_hyperbolic(__real_from_float(x), 0x8000),
                                         compute_hyperbolic(__real_from_float(x), 0)));
}
