/* gcc's bit-counting built-ins. The number of leading or trailing zeros of 0 is the width. */
#include <lc3/builtins.h>
#include <lc3/runtime.h>

int __builtin_popcount(unsigned x) {
    int count = 0;
    for (; x; x &= x - 1) count++;
    return count;
}

int __builtin_popcountl(unsigned long x) {
    return __builtin_popcount(high_word(x)) + __builtin_popcount(low_word(x));
}

int __builtin_clz(unsigned x) {
    int count = 0;
    for (; count < 16 && (int)x >= 0; x <<= 1) count++;
    return count;
}

int __builtin_clzl(unsigned long x) {
    return high_word(x) ? __builtin_clz(high_word(x)) : 16 + __builtin_clz(low_word(x));
}

int __builtin_parity(unsigned x) { return __builtin_popcount(x) & 1; }
int __builtin_parityl(unsigned long x) { return __builtin_popcountl(x) & 1; }
int __builtin_ctz(unsigned x) { return __builtin_popcount(~x & (x - 1)); }
int __builtin_ctzl(unsigned long x) { return __builtin_popcountl(~x & (x - 1)); }
int __builtin_ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
int __builtin_ffsl(long x) { return x ? __builtin_ctzl(x) + 1 : 0; }

/* These two reverse octets, not the 16-bit bytes of C. */
unsigned __builtin_bswap16(unsigned x) { return x << 8 | x >> 8; }

unsigned long __builtin_bswap32(unsigned long x) {
    return join_words(__builtin_bswap16(low_word(x)), __builtin_bswap16(high_word(x)));
}
