// `__builtin_expect` evaluates both operands, and `noreturn` applies only to the type it annotates.
// expect output: "7 1 3 returned\n"
#include <stdio.h>
#include <stdlib.h>

int constant[__builtin_expect(3, 0)];

void (__attribute__((noreturn)) *get_handler(void))(void) { return abort; }

int main(void) {
    int count = 0, value = __builtin_expect(7, count++);
    printf("%d %d %u ", value, count, sizeof constant);
    if (get_handler() == abort) puts("returned");
}
