#include <stdio.h>

struct tally { long calls; unsigned odd : 1; char name[4]; } tally = {0, 0, "fib"};
float scale = 1.5;

int fib(int n) {
    tally.calls++;
    if (n < 2)
        return n;
    int a = fib(n - 1);
    int b = fib(n - 2);
    return a + b;
}

int twice(int x, const char *why) {
    int steps[2] = {x, x};
    int add(int i) {
        return steps[i];
    }
    return add(0) + add(1);
}

int main(void) {
    int result = fib(5);
    printf("%d\n", twice(result, "because"));
    return 0;
}
