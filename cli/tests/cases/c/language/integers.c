// Promotions and conversions with a 16-bit char, short and int, both folded and at run time.
// expect status: 0
#include <assert.h>
#include <limits.h>

#define TYPE(x) _Generic((x), int: 'i', unsigned: 'u', long: 'l', unsigned long: 'L', default: '?')

_Static_assert(sizeof(char) + sizeof(short) + sizeof(int) + sizeof(void *) == 4, "one word each");
_Static_assert(sizeof(long) == 2 && sizeof(double) == 2 && CHAR_BIT == 16, "two words each");
_Static_assert(TYPE(32767) == 'i' && TYPE(32768) == 'l' && TYPE(0x8000) == 'u', "constants");
_Static_assert(TYPE(0x10000) == 'l' && TYPE(0x80000000) == 'L' && TYPE(65536u) == 'L', "constants");
_Static_assert(TYPE(+(unsigned char)1) == 'u' && TYPE(+(char)1) == 'i', "promotions");
_Static_assert(TYPE(1u + 1L) == 'l' && TYPE(1 << 1L) == 'i' && TYPE(1L < 2L) == 'i', "balancing");
_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && (0u - 1) / 2 == 32767, "folding");

volatile int minus_one = -1, most = INT_MAX;
volatile unsigned large = 50000;
volatile long wide = 0x12348765;

int main(void) {
    assert(minus_one > large && minus_one < (long)large);
    assert(most + 1 == INT_MIN && most > minus_one && -most - 1 < most);
    assert((unsigned long)minus_one == 0xFFFFFFFF && (long)(unsigned)minus_one == 0xFFFF);
    assert((int)wide == -0x789B && (unsigned char)wide == 0x8765);
    assert((_Bool)(wide & 0xFFFF0000) == 1 && (_Bool)(wide & 0) == 0);
    assert(large / 7 == 7142 && (int)large / 7 == -2219 && large >> 15 == 1 && (int)large >> 15 == -1);
    assert(~wide == -0x12348766 && -wide == -305432421 && !wide == 0);

    int narrow = 1000;
    narrow *= wide;
    assert(narrow == -0x1D78);
    narrow = 7;
    narrow *= 1.5;
    assert(narrow == 10);
    unsigned half = 65535;
    half /= -1L;
    assert(half == 1);

    _Bool flag = 0;
    flag += 2;
    assert(flag == 1 && flag-- == 1 && flag == 0 && --flag == 1);
    return 0;
}
