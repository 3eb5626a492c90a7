// Twenty levels, which is more than the display holds.
// expect output: "190\n"
#include <stdio.h>

int call(int (*f)(void)) { return f(); }

#define DIRECT(n, inner, sum) int v##n = n; int f##n(void) { inner } return f##n() + sum;
#define POINTER(n, inner, sum) int v##n = n; int f##n(void) { inner } return call(f##n) + sum;

int outermost(void) {
    DIRECT(0, DIRECT(1, POINTER(2, DIRECT(3, DIRECT(4, DIRECT(5, DIRECT(6, DIRECT(7, DIRECT(8,
    DIRECT(9, DIRECT(10, DIRECT(11, DIRECT(12, DIRECT(13, DIRECT(14, DIRECT(15, DIRECT(16,
    POINTER(17, DIRECT(18, DIRECT(19, return v1 + v2 + v14 + v15 + v16 + v17 + v18 + v19;,
    v13), v12), v11), v10), v9), v8), v7), v6), v5), 0), 0), 0), 0), 0), 0), v4), v3), 0), 0), v0)
}

int main(void) { printf("%d\n", outermost()); }
