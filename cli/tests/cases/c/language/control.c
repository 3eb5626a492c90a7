// Jumps into and out of loops and switches, and operands that must not be evaluated.
// expect output: "3210 abcdefg 1,2,4,5, far near none 2 4\n"
#include <stdio.h>

static void unrolled(const char *text, int count) {
    int trips = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { putchar(*text++);
    case 2:      putchar(*text++);
    case 1:      putchar(*text++);
            } while (--trips);
    }
}

static const char *distance(long x) {
    switch (x) {
    default: return "none";
    case 0x10001: return "far";
    case 1: case -1: return "near";
    }
}

static int calls;
static int count(int x) { return calls++, x; }

int main(void) {
    int n = 3;
    goto inside;
    while (n--) {
    inside:
        printf("%d", n);
    }
    putchar(' ');
    unrolled("abcdefgh", 7);
    putchar(' ');
    for (int i = 1;; i++) {
        switch (i) { case 3: continue; case 6: goto done; default: break; }
        printf("%d,", i);
    }
done:
    printf(" %s %s %s", distance(0x10001), distance(-1), distance(0xFFFF));
    n = (count(0) && count(1)) + (count(1) || count(1)) + sizeof count(1) / sizeof n;
    count(0) ? count(1) : (void)0;
    !count(1) && count(1);
    printf(" %d %d\n", n, calls);
}
