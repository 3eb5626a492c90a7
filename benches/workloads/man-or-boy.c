/* Knuth's man-or-boy test: nested functions called through pointers, each bound to its own activation. */
#include <stdio.h>

enum { ROUNDS = 20000 };

typedef int (*thunk)(void);

int a(int k, thunk x1, thunk x2, thunk x3, thunk x4, thunk x5) {
    int b(void) { return a(--k, b, x1, x2, x3, x4); }
    return k <= 0 ? x4() + x5() : b();
}

int one(void) { return 1; }
int minus_one(void) { return -1; }
int zero(void) { return 0; }

int main(void) {
    unsigned short sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum = 3 * sum + a(10 - (round & 1), one, minus_one, minus_one, one, zero);
    printf("%u\n", sum);
    return 0;
}
