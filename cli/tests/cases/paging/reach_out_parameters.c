// Each frame passes two locals to the next, which does not pass them on.
// given options: --stack-words 600
// expect output: "640\n"
#include <stdio.h>

static void fibonacci(int n, unsigned *current, unsigned *next) {
    unsigned x = 1, y = 0;
    if (n) fibonacci(n - 1, &x, &y);
    *current = y;
    *next = (x + y) & 0x7FFF;
}

int main(void) {
    unsigned current, next;
    fibonacci(12000, &current, &next);
    printf("%u\n", current);
}
