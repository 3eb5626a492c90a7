/* Rounding to a float, the last step of every operation. */
#include <lc3/binary32.h>

binary32 __pack_float(unsigned long significand, int low_bits, int field) {
    if (field >= EXPONENT_MASK) return INFINITE;
    if (field < -24 * BINADE) return 0;
    for (; field <= 0; field += BINADE) {
        low_bits = (significand & 1 ? 0x8000 : 0) | (low_bits != 0);
        significand >>= 1;
    }

    /* The hidden bit adds one to the exponent field, as does a carry from rounding. */
    binary32 x = significand + join_words(field - BINADE, 0);
    return low_bits < 0 && (low_bits & 0x7FFF || x & 1) ? x + 1 : x;
}
