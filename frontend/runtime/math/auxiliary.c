/* The auxiliary functions of IEEE 754: remainders, exponents and adjacent floats. */
#include <errno.h>
#include <lc3/real.h>
#include <limits.h>
#include <math.h>

/* Every subtraction is exact. A multiple of `y` that overflows exceeds `x`, as it should. */
double remquo(double x, double y, int *quotient) {
    double divisor = fabs(y), rest = fmod(fabs(x), 8 * divisor);
    int low_bits = 0;
    for (int bit = 4; bit; bit >>= 1)
        if (rest >= bit * divisor) rest -= bit * divisor, low_bits += bit;
    if (rest > divisor - rest || (rest == divisor - rest && low_bits & 1))
        rest -= divisor, low_bits++;
    *quotient = signbit(x) == signbit(y) ? low_bits : -low_bits;
    return signbit(x) ? -rest : rest;
}

double remainder(double x, double y) {
    int quotient;
    return remquo(x, y, &quotient);
}

int ilogb(double x) {
    if (x != 0 && isfinite(x)) return get_binary_exponent(__real_from_float(x)) - 1;
    errno = EDOM;
    return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : INT_MAX;
}

double logb(double x) {
    if (x != 0) return isfinite(x) ? ilogb(x) : fabs(x);
    errno = ERANGE;
    return -INFINITY;
}

double scalbn(double x, int exponent) {
    return ldexp(x, exponent);
}

double scalbln(double x, long exponent) {
    return ldexp(x, exponent > INT_MAX ? INT_MAX : exponent < INT_MIN ? INT_MIN : (int)exponent);
}

double nextafter(double x, double y) {
    if (isnan(x) || isnan(y)) return NAN;
    if (x == y) return y;
    binary32 bits = to_bits(x);
    if (x == 0) bits = (to_bits(y) & SIGN_BIT) | 1;
    else bits += (x < y) == (x > 0) ? 1 : -1;
    if (!isnormal(from_bits(bits))) errno = ERANGE;
    return from_bits(bits);
}

double nexttoward(double x, long double y) {
    return nextafter(x, y);
}

double nan(const char *payload) {
    return NAN;
}
