/* Conversions between floats and longs. An out-of-range float saturates, and a NaN converts to
   0. */
#include <lc3/binary32.h>
#include <limits.h>

binary32 __ultof(unsigned long value) {
    struct number n = {0, 0, value, 0};
    return __round_to_float(&n);
}

binary32 __ltof(long value) {
    return value < 0 ? SIGN_BIT | __ultof(-value) : __ultof(value);
}

unsigned long __ftoul(binary32 x) {
    if (get_sign(x) || is_nan(x)) return 0;
    struct number n;
    __unpack_float(x, &n);
    if (n.exponent > 8) return ULONG_MAX;
    return n.exponent < 0 ? n.significand >> -n.exponent : n.significand << n.exponent;
}

long __ftol(binary32 x) {
    long magnitude = __ftoul(get_magnitude(x));
    if (magnitude < 0) return get_sign(x) ? LONG_MIN : LONG_MAX;
    return get_sign(x) ? -magnitude : magnitude;
}
