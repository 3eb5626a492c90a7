/* Multiplication and division of floats. */
#include <lc3/binary32.h>

enum { BIAS = 127 * BINADE };

/* Replaces the finite, nonzero float `x` with its significand. For a subnormal, this decrements
   `field` below its valid range. */
#define NORMALIZE(x, field) do { \
    x &= HIDDEN_BIT - 1; \
    if (field) x |= HIDDEN_BIT; \
    else for (x <<= 1; !(x & HIDDEN_BIT); x <<= 1) field -= BINADE; \
} while (0)

/* Returns the sum of two exponent fields, or EXPONENT_MASK (infinity) if the sum overflows. */
static int add_fields(int a, int b) {
    return a + b < 0 && (a | b) >= 0 ? EXPONENT_MASK : a + b;
}

binary32 __fmul(binary32 a, binary32 b) {
    binary32 sign = (a ^ b) & SIGN_BIT;
    if (!is_finite(a) || !is_finite(b))
        return is_nan(a) || is_nan(b) || is_zero(a) || is_zero(b) ? QUIET_NAN : sign | INFINITE;
    if (is_zero(a) || is_zero(b)) return sign;
    int a_field = get_exponent_field(a), b_field = get_exponent_field(b);
    NORMALIZE(a, a_field);
    NORMALIZE(b, b_field);

    /* The high words have only eight bits each, and a short multiplier is faster. */
    unsigned long lowest = __multiply_wide(a, b);
    unsigned long upper = join_words(high_word(a) * high_word(b), high_word(lowest));
    upper += __multiply_wide(a, high_word(b));
    upper += __multiply_wide(b, high_word(a));

    /* `upper` has 31 or 32 bits. Shift the top 24 into `high` and `middle`. */
    int high, middle = high_word(upper), low = low_word(upper), byte;
    if (middle < 0) b_field += BINADE;
    else SHIFT_IN(middle, low), low <<= 1;
    SHIFT_OUT_BYTE(middle, high);
    SHIFT_OUT_BYTE(low, byte);
    middle += byte;
    int low_bits = low + (low_word(lowest) != 0);
    return __pack_float(join_words(high, middle), low_bits,
                        add_fields(a_field, b_field - BIAS)) | sign;
}

binary32 __fdiv(binary32 a, binary32 b) {
    binary32 sign = (a ^ b) & SIGN_BIT;
    if (is_nan(a) || is_nan(b)) return QUIET_NAN;
    if (!is_finite(a)) return is_finite(b) ? sign | INFINITE : QUIET_NAN;
    if (is_zero(b)) return is_zero(a) ? QUIET_NAN : sign | INFINITE;
    if (is_zero(a) || !is_finite(b)) return sign;
    int a_field = get_exponent_field(a), b_field = get_exponent_field(b);
    NORMALIZE(a, a_field);
    NORMALIZE(b, b_field);
    if ((long)(a - b) < 0) a <<= 1, a_field -= BINADE;

    /* Long division. Each low part has 15 bits, so its sign bit is the borrow. The first pass
       produces the eight leading bits of the quotient, and the second the other sixteen. */
    int high = high_word(a << 1), low = a & 0x7FFF;
    int negated_high = -high_word(b << 1), negated_low = -(b & 0x7FFF);
    unsigned leading = 0, bits = 0;
    for (int steps = 8;; steps = 16, leading = bits) {
        do {
            bits <<= 1;
            int difference = high + negated_high;
            if (difference > 0 || (!difference && low + negated_low >= 0)) {
                high = difference, low += negated_low, bits++;
                if (low < 0) low &= 0x7FFF, high--;
            }
            high += high;
            low += low;
            if (low < 0) low &= 0x7FFF, high++;
        } while (--steps);
        if (leading) break;
    }
    int over_half = high + negated_high ? high + negated_high : low + negated_low;
    int low_bits = over_half >= 0 ? 0x8000 | (over_half != 0) : (high | low) != 0;
    return __pack_float(join_words(leading, bits), low_bits,
                        add_fields(a_field, BIAS - b_field)) | sign;
}
