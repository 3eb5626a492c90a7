/* Shifts of longs by a variable count. To shift right by n, move by one word and shift left by
   16 - n. A count outside 0 to 31 shifts every bit out. */
#include <lc3/runtime.h>

unsigned long __shl32(unsigned long value, int count) {
    if (count & ~31) return 0;
    if (count & 16) return join_words(low_word(value) << (count & 15), 0);
    REPEAT(count, 1, value <<= 1);
    return value;
}

/* Shifts `value` right by `count`, shifting in bits from `fill`, which is 0 or -1. */
static unsigned long shift_right(unsigned long value, int count, int fill) {
    if (count & ~31) return join_words(fill, fill);
    int high = high_word(value), low = low_word(value);
    if (count & 16) low = high, high = fill;
    if (!(count &= 15)) return join_words(high, low);
    count = 16 - count;
    REPEAT(count, 1, (SHIFT_IN(fill, high), SHIFT_IN(high, low), low <<= 1));
    return join_words(fill, high);
}

unsigned long __lshr32(unsigned long value, int count) {
    return shift_right(value, count, 0);
}

long __ashr32(long value, int count) {
    return shift_right(value, count, value < 0 ? -1 : 0);
}
