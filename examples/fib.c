/* Fibonacci the slow way: 30 million calls. */
#include <stdio.h>

long fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(void) {
    printf("fib(35) = %ld\n", fib(35));
    return 0;
}
