// Mutual recursion through function pointers, far deeper than the stack. One call is direct, so
// that the `static` convention sees a cycle and refuses the program.
// given options: --stack-words 600
// expect output: "3000 19588\n"
#include <stdio.h>

typedef unsigned step(int n, int *calls);
step ping, pong;
step *next[] = {ping, pong};

unsigned ping(int n, int *calls) {
    ++*calls;
    return n == 1 ? 1 : next[1](n - 1, calls) * 3 + n;
}

unsigned pong(int n, int *calls) {
    ++*calls;
    return n == 1 ? 2 : (n % 3 ? next[0](n - 1, calls) : pong(n - 1, calls)) ^ n;
}

int main(void) {
    int calls = 0;
    unsigned result = ping(3000, &calls);
    printf("%d %u\n", calls, result);
}
