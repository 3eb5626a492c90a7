/* Addition, subtraction and comparison of floats. */
#include <lc3/binary32.h>

binary32 __fadd(binary32 a, binary32 b) {
    int difference = (high_word(a) & 0x7FFF) - (high_word(b) & 0x7FFF);
    if (difference < 0 || (!difference && low_word(a) < low_word(b))) {
        binary32 larger = b;
        b = a, a = larger;
    }
    if (!is_finite(a)) return is_nan(a) || (a ^ b) == SIGN_BIT ? QUIET_NAN : a;
    if (is_zero(b)) return is_zero(a) ? a & b : a;

    /* A subnormal has the scale of the lowest exponent field, and no hidden bit. */
    int field = get_exponent_field(a), small_field = get_exponent_field(b);
    unsigned long sum = a & (HIDDEN_BIT - 1);
    int high = high_word(b) & 0x7F, low = low_word(b), low_bits = 0;
    if (field) sum |= HIDDEN_BIT;
    else field = BINADE;
    if (small_field) high |= 0x80;
    else small_field = BINADE;

    int field_difference = field - small_field;
    if (field_difference > 25 * BINADE) return a;
    if (field_difference) {
        /* Shift right by moving down one word and shifting left. The first eight steps fit in the
           unused bits of `high`. */
        int steps = -field_difference & 15 * BINADE, above = 0;
        if (steps & 8 * BINADE) {
            int byte;
            SHIFT_OUT_BYTE(low, byte);
            high = (high << 8) + byte;
        }
        REPEAT(steps & 7 * BINADE, BINADE, (SHIFT_IN(above, high), SHIFT_IN(high, low), low <<= 1));
        if (field_difference > 16 * BINADE) low_bits = high | (low != 0), low = above, high = 0;
        else low_bits = low, low = high, high = above;
    }

    if ((int)(high_word(a) ^ high_word(b)) >= 0) {
        sum += join_words(high, low);
        if (sum & 2 * HIDDEN_BIT) {
            low_bits = (sum & 1 ? 0x8000 : 0) | (low_bits != 0);
            sum >>= 1;
            field += BINADE;
        }
    } else {
        sum -= join_words(high, low);
        if (low_bits) sum--, low_bits = -low_bits;
        else if (!sum) return 0;
        for (; !(sum & HIDDEN_BIT) && field != BINADE; field -= BINADE) {
            sum = (sum << 1) | (low_bits < 0);
            low_bits <<= 1;
        }
    }
    return __pack_float(sum, low_bits, field) | (a & SIGN_BIT);
}

binary32 __fsub(binary32 a, binary32 b) {
    return __fadd(a, b ^ SIGN_BIT);
}

/* Returns -1 if `a < b`, 0 if `a == b`, 1 if `a > b`, and 2 if either is a NaN. */
int __fcmp(binary32 a, binary32 b) {
    if (is_nan(a) || is_nan(b)) return 2;
    if (a == b || is_zero(a | b)) return 0;
    if (get_sign(a ^ b) || (long)(a - b) > 0) return get_sign(a) ? -1 : 1;
    return get_sign(a) ? 1 : -1;
}
