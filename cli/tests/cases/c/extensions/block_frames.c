// Every way into and out of a block keeps its links valid, with nested functions at each level.
// expect status: 0
#include <assert.h>
#include <setjmp.h>

int enter_by_goto(int total) {
    { int filler[4] = {-1, -1, -1, -1}; total += filler[3] + 1; goto inside; }
    {
        int outer;
        {
            int inner;
        inside:
            outer = 2, inner = 3;
            total += outer * inner;
            if (total < 10) { int filler[4] = {0}; total += filler[0]; goto sibling; }
        }
        return total;
    }
    {
        int other;
    sibling:
        other = 1;
        total += other;
        goto inside;
    }
}

int enter_by_switch(long selector) {
    int total = 0, count = 2;
    switch (selector) {
        int step;
    case 70000:
        do {
            int scaled;
            total += 100;
        case 1:
            step = 1, scaled = step * 10;
            total += scaled;
        } while (--count);
        break;
    default:
        step = 5;
        return total + step;
    }
    return total;
}

jmp_buf buffer;

int reenter_by_longjmp(void) {
    volatile int total = 1;
    {
        int first = 0;
        if (setjmp(buffer)) { int result = total; return result; }
        total += first + 1;
    }
    {
        volatile int filler[4] = {0};
        total += filler[0] + 1;
        longjmp(buffer, 1);
    }
}

int call_after_block(int base) {
    int (*pointer)(void);
    {
        int offset = 2;
        int add(void) {
            for (int i = 0; i < 2; i++) { int step = 1; base += step; }
            return base;
        }
        assert(add() + offset == 9);
        pointer = add;
    }
    { int filler[4] = {0}; return pointer() + filler[1]; }
}

// Twenty levels, which is more than the display holds.
#define FOUR(a, b, c, d, body) { int a = 1; { int b = a + 1; { int c = b + 1; { int d = c + 1; body } } } }

int nest_deeply(int total) {
    int get_total(void) { return total; }
    FOUR(a, b, c, d, FOUR(e, f, g, h, FOUR(i, j, k, l, FOUR(m, n, o, p, FOUR(q, r, s, t,
        total += a + h + o + p + q + t; return get_total();)))))
}

int main(void) {
    int checked = 0;
    for (int round = 0; round < 2; round++) {
        assert(enter_by_goto(0) == 13);
        assert(enter_by_switch(70000) == 220 && enter_by_switch(1) == 120 && enter_by_switch(2) == 5);
        assert(reenter_by_longjmp() == 3);
        assert(call_after_block(5) == 9);
        assert(nest_deeply(100) == 117);
        checked++;
    }
    return checked - 2;
}
