// An empty `asm` evaluates each operand once, and copies each tied input to its output.
// expect output: "2 1 3 5 1\n"
// expect warnings: 0
#include <stdio.h>

int main(void) {
    int a = 1, b = 2, count = 0, items[2] = {4, 5}, *pointer;
    struct { unsigned bit : 1; } flags = {1};
    asm volatile("" ::: "memory", "cc");
    __asm__ __volatile__(" " "");
    asm("" : "=r"(a), [second] "=r"(b) : "0"(b), "1"(a));
    asm("" : "+m"(items[count++]), "+r"(flags.bit) : "g"(count += 2), "r"(items) :);
    if (a) asm("" : "=r"(pointer) : "0"(items + 1));
    printf("%d %d %d %d %d\n", a, b, count, *pointer, flags.bit);
}
