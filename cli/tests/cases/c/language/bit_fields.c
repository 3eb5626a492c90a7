// Bit-fields are allocated from the low bit, truncate on assignment, and promote to int.
// expect status: 0
#include <assert.h>

enum kind { SMALL = 1, LARGE = 7 };

struct fields {
    unsigned low : 3;
    int middle : 5;
    _Bool flag : 1;
    enum kind kind : 3;
    unsigned : 0;
    unsigned whole : 16;
    int nibble : 4;
    long wide : 20;
    unsigned long rest : 9;
};

_Static_assert(sizeof(struct fields) == 5, "packed");

static struct fields fixed = {5, -3, 1, LARGE, 65535, -8, -300000, 511};

static void check(struct fields f) {
    assert(f.low == 5 && f.middle == -3 && f.flag && f.kind == LARGE);
    assert(f.whole == 65535 && f.nibble == -8 && f.wide == -300000 && f.rest == 511);
}

int main(void) {
    volatile int five = 5;
    struct fields f = {five, 2 - five, five, LARGE, 65535, -3 - five, -60000L * five, 511};
    check(fixed);
    check(f);
    assert(*(unsigned *)&fixed == 0x0FED);

    assert(f.low - 6 < 0 && (unsigned)f.low - 6 > 0 && f.whole - 6 > 0);
    assert((f.low = 9) == 1 && (f.middle = 17) == -15 && (f.wide += 900000) == -448576);
    assert(f.low-- == 1 && f.low-- == 0 && f.low == 7 && (f.low /= -1) == 1);
    assert(f.middle == -15 && f.nibble == -8 && f.rest == 511);
    return 0;
}
