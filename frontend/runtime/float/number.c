/* Unpacking and rounding of floats. */
#include <lc3/binary32.h>

enum { MIN_EXPONENT = -149 };

/* Shifts the nonzero number `n` left until its leading bit is the hidden bit. */
static void normalize(struct number *n) {
    int high = high_word(n->significand), low = low_word(n->significand), low_bits = n->low_bits;
    int exponent = n->exponent;
    while (!high && !(low & 0xFF00)) {
        high = low, low = low_bits, low_bits = 0;
        exponent -= 16;
    }
    for (; !(high & 0x80); exponent--) {
        SHIFT_IN(high, low);
        SHIFT_IN(low, low_bits);
        low_bits <<= 1;
    }
    n->significand = join_words(high, low);
    n->low_bits = low_bits;
    n->exponent = exponent;
}

void __unpack_float(binary32 x, struct number *n) {
    int field = (high_word(x) & 0x7F80) >> 7;
    n->sign = get_sign(x);
    n->significand = x & (HIDDEN_BIT - 1);
    n->low_bits = 0;
    if (field) {
        n->significand |= HIDDEN_BIT;
        n->exponent = field - 1 + MIN_EXPONENT;
    } else {
        n->exponent = MIN_EXPONENT;
        if (n->significand) normalize(n);
    }
}

/* A right shift by n < 16 bits is computed as a left shift by 16 - n and a one-word move. */
void __shift_significand_right(struct number *n, int count) {
    int high = high_word(n->significand), low = low_word(n->significand), low_bits = n->low_bits;
    n->exponent += count;
    if (count & 15) {
        int above = 0;
        for (int steps = 16 - (count & 15); steps; steps--) {
            SHIFT_IN(above, high);
            SHIFT_IN(high, low);
            SHIFT_IN(low, low_bits);
            low_bits <<= 1;
        }
        low_bits = low_bits ? low | 1 : low;
        low = high, high = above;
    }
    for (count = count > 48 ? 48 : count; count >= 16; count -= 16) {
        low_bits = low_bits ? low | 1 : low;
        low = high, high = 0;
    }
    n->significand = join_words(high, low);
    n->low_bits = low_bits;
}

binary32 __round_to_float(struct number *n) {
    int excess_bits = 0;
    if (high_word(n->significand) & 0xFF80) {
        for (unsigned above = 0xFF00; high_word(n->significand) & above; above <<= 1) excess_bits++;
    } else {
        if (!n->significand && !n->low_bits) return join_words(n->sign, 0);
        normalize(n);
    }
    if (excess_bits) __shift_significand_right(n, excess_bits);
    int field = n->exponent - MIN_EXPONENT + 1;
    field = field < -255 ? -255 : field > 255 ? 255 : field;
    return __pack_float(n->significand, n->low_bits, field * BINADE) | join_words(n->sign, 0);
}
