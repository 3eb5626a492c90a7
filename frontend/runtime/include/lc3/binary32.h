/* Private to the library: the fields of IEEE binary32 numbers. */
#ifndef __LC3_BINARY32_H
#define __LC3_BINARY32_H

#include <lc3/runtime.h>

/* The bits of a float. The soft-float routines operate on this type, so that they do not call
   themselves. */
typedef unsigned long binary32;

#define SIGN_BIT 0x80000000UL
#define INFINITE 0x7F800000UL
#define QUIET_NAN 0x7FC00000UL

#define get_magnitude(x) ((x) & ~SIGN_BIT)
#define get_sign(x) (high_word(x) & 0x8000)
#define is_zero(x) (!get_magnitude(x))
#define is_finite(x) (~high_word(x) & 0x7F80)
#define is_nan(x) (!is_finite(x) && (x) & 0x7FFFFF)

#define to_bits(x) ((union { float value; binary32 bits; }){.value = (x)}.bits)
#define from_bits(x) ((union { binary32 bits; float value; }){.bits = (x)}.value)

/* The exponent field stays at its position in the high word, because shifting it down would double
   the cost of an addition. One unit of the exponent is therefore BINADE. */
enum { BINADE = 0x80, EXPONENT_MASK = 0x7F80 };
#define get_exponent_field(x) ((int)high_word(x) & EXPONENT_MASK)

/* Returns the float nearest to `significand`, ties to even. `low_bits` holds the next 16 bits.
   `field` may be out of range, and `significand` must be normalized unless `field` is
   BINADE, the minimum. */
binary32 __pack_float(unsigned long significand, int low_bits, int field);

/* A finite number: (significand + low_bits / 65536) * 2^exponent.

   The bits below the significand have a separate word, so that rounding needs no shift. The lowest
   bit of `low_bits` is sticky: it is set if any lower bit was discarded. */
struct number {
    unsigned sign;  /* 0 or 0x8000 */
    int exponent;
    unsigned long significand;
    unsigned low_bits;
};

/* The leading bit of a normalized significand. */
#define HIDDEN_BIT 0x800000UL

/* Unpacks the finite float `x` into `n`, which is normalized unless `x` is zero. */
void __unpack_float(binary32 x, struct number *n);

/* Shifts the significand of `n` right by `count` bits, and adjusts the exponent. */
void __shift_significand_right(struct number *n, int count);

/* Returns the float nearest to `n`, ties to even. `n` need not be normalized, and is modified. */
binary32 __round_to_float(struct number *n);

#endif
