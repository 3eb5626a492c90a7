// A `__builtin_` name needs no header, and is not hidden by a local with the plain name.
// expect output: "abc 3 2.5 1 0\n"
// expect output: "8 17 1 15 11 4 16 5 0 3412 78563412\n"
// expect output: "1 1 0 1 0 1\n"
// expect stop: abort
// expect warnings: 0
void *memcpy();

double infinity = __builtin_inf();

int main(void) {
    char text[4];
    int strlen = __builtin_strlen(__builtin_memcpy(text, "abc", 4L));
    __builtin_prefetch(text, 0, 3);
    __builtin_printf("%s %d %g %d %d\n", text, strlen, __builtin_fabs(-2.5),
                     __builtin_constant_p(6 * 7), __builtin_constant_p(strlen++));
    __builtin_printf("%d %d %d %d %d %d %d %d %d %x %lx\n", __builtin_popcount(0xF00F),
                     __builtin_popcountl(0x1FFFF), __builtin_parity(7), __builtin_clz(1),
                     __builtin_clzl(0x100000), __builtin_ctz(48), __builtin_ctzl(0x10000),
                     __builtin_ffs(48), __builtin_ffsl(0), __builtin_bswap16(0x1234),
                     __builtin_bswap32(0x12345678));
    __builtin_printf("%d %d %d %d %d %d\n", __builtin_isinf(infinity),
                     __builtin_isnan(__builtin_nan("")), __builtin_isfinite(infinity),
                     __builtin_signbit(-0.0), __builtin_isnormal(0), strlen == 3);
    __builtin_abort();
}
