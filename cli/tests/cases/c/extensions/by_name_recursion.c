// A thunk may call the function that runs it, and each activation's thunk sees its own variables.
// expect output: "363 -10\n"
#include <linkage.h>
#include <stdio.h>

int twice(by_name int x) {
    int first = x;
    return 10 * first + x;
}

int boy(int k, by_name int x1, by_name int x2, by_name int x3, by_name int x4, by_name int x5) {
    int b(void) { return k--, boy(k, b(), x1, x2, x3, x4); }
    return k <= 0 ? x4 + x5 : b();
}

int main(void) { printf("%d %d\n", twice(twice(3)), boy(8, 1, -1, -1, 1, 0)); }
