/* Multiplication of longs, signed or not. Only the product of the low words needs 32 bits. */
#include <lc3/runtime.h>

/* Shifts the top byte out of `multiplier`, and sets `high` and `low` to its products with the two
   bytes of the multiplicand, by Horner's rule. */
#define ADD_IF_SET(high, low) ((int)multiplier < 0 ? high += high_byte, low += low_byte : 0)
#define HORNER_STEP(high, low) (high <<= 1, low <<= 1, multiplier <<= 1, ADD_IF_SET(high, low))
#define MULTIPLY_BY_TOP_BYTE(high, low) (high = low = 0, ADD_IF_SET(high, low), \
    HORNER_STEP(high, low), HORNER_STEP(high, low), HORNER_STEP(high, low), HORNER_STEP(high, low), \
    HORNER_STEP(high, low), HORNER_STEP(high, low), HORNER_STEP(high, low), multiplier <<= 1)

/* Long multiplication in base 256. A product of two bytes fits in a word, so the steps have no
   carries, and the translator turns each product into one host multiplication. */
unsigned long __multiply_wide(unsigned multiplicand, unsigned multiplier) {
    if (!((multiplicand | multiplier) & 0xFF00)) return multiplicand * multiplier;
    unsigned low_byte = multiplicand & 0xFF, high_byte, top = 0, upper_middle = 0;
    SHIFT_OUT_BYTE(multiplicand, high_byte);
    if (multiplier & 0xFF00) MULTIPLY_BY_TOP_BYTE(top, upper_middle);
    else multiplier <<= 8;

    unsigned middle, bottom, carry;
    MULTIPLY_BY_TOP_BYTE(middle, bottom);
    unsigned lowest_byte = bottom & 0xFF;
    SHIFT_OUT_BYTE(bottom, carry);
    middle += carry + upper_middle;
    if (middle < upper_middle) top += 0x100;
    SHIFT_OUT_BYTE(middle, carry);
    return join_words(top + carry, middle + lowest_byte);
}

/* A high word is usually a sign extension, which needs no multiplication. */
#define MULTIPLY_BY_HIGH_WORD(factor, value) \
    (high_word(value) + 1 ? high_word(value) * (factor) : -(factor))

unsigned long __mul32(unsigned long a, unsigned long b) {
    unsigned cross = 0;
    if (high_word(a)) cross = MULTIPLY_BY_HIGH_WORD(low_word(b), a);
    if (high_word(b)) cross += MULTIPLY_BY_HIGH_WORD(low_word(a), b);
    return __multiply_wide(a, b) + join_words(cross, 0);
}
