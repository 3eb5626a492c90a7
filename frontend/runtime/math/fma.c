/* Fused multiply-add. The product and the sum have 64-bit significands, and are rounded once. */
#include <lc3/real.h>
#include <math.h>

/* The number (high * 2^32 + low) * 2^exponent. */
struct wide {
    unsigned sign;
    int exponent;
    unsigned long high, low;
};

static void double_significand(struct wide *w) {
    w->high = w->high << 1 | ((long)w->low < 0);
    w->low <<= 1;
}

static void add_significand(struct wide *w, unsigned long high, unsigned long low) {
    w->low += low;
    w->high += high + (w->low < low);
}

/* Moves the leading bit of the nonzero `w` to bit 61, which leaves a carry bit and a sign bit. */
static void normalize(struct wide *w) {
    for (; !(w->high & 1UL << 29); w->exponent--) double_significand(w);
}

static void negate_significand(struct wide *w) {
    w->high = ~w->high, w->low = ~w->low;
    add_significand(w, 0, 1);
}

/* Returns the exact product of the finite, nonzero floats `x` and `y`. */
static struct wide multiply_exactly(double x, double y) {
    struct number a, b;
    __unpack_float(to_bits(x), &a);
    __unpack_float(to_bits(y), &b);
    struct wide product = {a.sign ^ b.sign, a.exponent + b.exponent};
    for (int step = 24; step; step--, b.significand <<= 1) {
        double_significand(&product);
        if (b.significand & HIDDEN_BIT) add_significand(&product, 0, a.significand);
    }
    normalize(&product);
    return product;
}

double fma(double x, double y, double z) {
    if (!isfinite(x) || !isfinite(y) || x == 0 || y == 0) return x * y + z;
    if (!isfinite(z)) return z;
    if (z == 0) return x * y;
    struct wide sum = multiply_exactly(x, y), smaller = multiply_exactly(z, 1);
    if (sum.exponent < smaller.exponent) {
        struct wide larger = smaller;
        smaller = sum, sum = larger;
    }
    /* The lowest bit is sticky. Bits are lost only if the operands are too unequal to cancel. */
    for (; smaller.exponent < sum.exponent && (smaller.high || smaller.low > 1); smaller.exponent++) {
        smaller.low = smaller.low >> 1 | (smaller.low & 1) | smaller.high << 31;
        smaller.high >>= 1;
    }
    if (smaller.sign != sum.sign) negate_significand(&smaller);
    add_significand(&sum, smaller.high, smaller.low);
    if (!sum.high && !sum.low) return 0;
    if ((long)sum.high < 0) negate_significand(&sum), sum.sign ^= 0x8000;
    if (!(sum.high & 1UL << 30)) normalize(&sum);
    return __real_to_float((real){sum.sign, sum.exponent + 32, sum.high, sum.low != 0});
}
