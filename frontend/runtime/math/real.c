/* Arithmetic on numbers with 32 significant bits, and the series that several functions share. */
#include <errno.h>
#include <lc3/real.h>

real __real_from_parts(unsigned sign, unsigned long significand, int exponent) {
    if (!significand) return (real){sign, -1000};
    for (; (long)significand >= 0; exponent--) significand <<= 1;
    return (real){sign, exponent, significand};
}

real __real_from_float(double x) {
    real r;
    __unpack_float(to_bits(x), &r);
    return __real_from_parts(r.sign, r.significand, r.exponent);
}

double __real_to_float(real r) {
    int was_zero = !r.significand;
    binary32 x = __round_to_float(&r);
    if (!is_finite(x) || (is_zero(x) && !was_zero)) errno = ERANGE;
    return from_bits(x);
}

double __raise_domain_error(void) {
    errno = EDOM;
    return from_bits(QUIET_NAN);
}

real __real_add(real a, real b) {
    if (!a.significand) return b;
    if (!b.significand) return a;
    if (a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand)) {
        real larger = b;
        b = a, a = larger;
    }
    __shift_significand_right(&b, a.exponent - b.exponent);
    if (a.sign != b.sign) {
        unsigned long difference = a.significand - b.significand;
        return __real_from_parts(difference ? a.sign : 0, difference, a.exponent);
    }
    a.significand += b.significand;
    if (a.significand < b.significand) {
        a.significand = a.significand >> 1 | SIGN_BIT;
        a.exponent++;
    }
    return a;
}

real __real_subtract(real a, real b) {
    b.sign ^= 0x8000;
    return __real_add(a, b);
}

/* Returns the high half of the 64-bit product. */
static unsigned long multiply_high(unsigned long a, unsigned long b) {
    unsigned long left = __multiply_wide(low_word(b), high_word(a));
    unsigned long right = __multiply_wide(low_word(a), high_word(b));
    unsigned long middle = high_word(__multiply_wide(a, b));
    middle += (unsigned long)low_word(left) + low_word(right) + 0x8000;
    unsigned long top = __multiply_wide(high_word(b), high_word(a));
    return top + high_word(left) + high_word(right) + high_word(middle);
}

real __real_multiply(real a, real b) {
    unsigned long product = multiply_high(a.significand, b.significand);
    return __real_from_parts(a.sign ^ b.sign, product, a.exponent + b.exponent + 32);
}

real __real_divide(real a, real b) {
    unsigned long remainder = a.significand, quotient = 0;
    int carry = 0;
    a.sign ^= b.sign;
    if (!remainder) return a;
    for (a.exponent -= b.exponent - 1; (long)quotient >= 0; a.exponent--) {
        quotient <<= 1;
        if (carry || remainder >= b.significand) remainder -= b.significand, quotient |= 1;
        carry = (long)remainder < 0;
        remainder <<= 1;
    }
    a.significand = quotient;
    return a;
}

real __real_series(real z, const unsigned long *coefficients) {
    unsigned long sum = *coefficients;
    __shift_significand_right(&z, -get_binary_exponent(z));
    while (*++coefficients) {
        unsigned long higher = multiply_high(sum, z.significand);
        sum = z.sign ? *coefficients - higher : *coefficients + higher;
    }
    return __real_from_parts(0, sum, -31);
}

static real evaluate_odd_series(real x, unsigned sign_of_z, const unsigned long *coefficients) {
    real z = __real_multiply(x, x);
    z.sign = sign_of_z;
    return __real_multiply(x, __real_series(z, coefficients));
}

real __sine_series(real x, unsigned sign_of_z) {
    static const unsigned long terms[] = {
        UNIT / 39916800, UNIT / 362880, UNIT / 5040, UNIT / 120, UNIT / 6, UNIT, 0,
    };
    return evaluate_odd_series(x, sign_of_z, terms);
}

real __arctangent_series(real x, unsigned sign_of_z) {
    static const unsigned long terms[] = {
        UNIT / 23, UNIT / 21, UNIT / 19, UNIT / 17, UNIT / 15, UNIT / 13,
        UNIT / 11, UNIT / 9,  UNIT / 7,  UNIT / 5,  UNIT / 3,  UNIT,      0,
    };
    return evaluate_odd_series(x, sign_of_z, get_binary_exponent(x) <= -2 ? terms + 4 : terms);
}
