/* Division of longs. A 16-bit division produces the high word of the quotient, and also reports a
   zero divisor. Sixteen steps of restoring division produce the low word: each step shifts a
   dividend bit out of `low` and a quotient bit into it. */
#include <lc3/runtime.h>

enum part { QUOTIENT, REMAINDER };

static unsigned long divide(unsigned long dividend, unsigned long divisor, enum part result_part) {
    unsigned high = 0, partial = high_word(dividend);
    int low = low_word(dividend);
    if (!high_word(divisor)) {
        unsigned short_divisor = low_word(divisor);
        if (!partial)
            return result_part == QUOTIENT ? (unsigned)low / short_divisor
                                           : (unsigned)low % short_divisor;
        if (partial >= short_divisor) {
            high = partial / short_divisor;
            partial -= high * short_divisor;
        }
        if ((int)short_divisor > 0) {
            /* Twice the remainder minus the divisor always fits in a signed word. */
            int remainder = partial, negated_divisor = -short_divisor;
            for (int step = 16; step; step--) {
                remainder += remainder;
                if (low < 0) remainder++;
                low <<= 1;
                if (remainder + negated_divisor >= 0) remainder += negated_divisor, low++;
            }
            return result_part == QUOTIENT ? join_words(high, low) : (unsigned)remainder;
        }
    }
    unsigned long remainder = partial;
    for (int step = 16; step; step--) {
        remainder <<= 1;
        if (low < 0) remainder |= 1;
        low <<= 1;
        if (remainder >= divisor) remainder -= divisor, low++;
    }
    return result_part == QUOTIENT ? join_words(high, low) : remainder;
}

static unsigned long get_magnitude(long value) {
    return value < 0 ? -value : value;
}

unsigned long __udiv32(unsigned long a, unsigned long b) {
    return divide(a, b, QUOTIENT);
}

unsigned long __umod32(unsigned long a, unsigned long b) {
    return divide(a, b, REMAINDER);
}

long __sdiv32(long a, long b) {
    long quotient = divide(get_magnitude(a), get_magnitude(b), QUOTIENT);
    return (a ^ b) < 0 ? -quotient : quotient;
}

long __smod32(long a, long b) {
    long remainder = divide(get_magnitude(a), get_magnitude(b), REMAINDER);
    return a < 0 ? -remainder : remainder;
}
