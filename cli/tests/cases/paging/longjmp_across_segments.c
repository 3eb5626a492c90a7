// A longjmp from the deepest frame to one that is paged out, with live frames on both sides.
// given options: --stack-words 300
// expect output: "707\n707\n"
#include <setjmp.h>
#include <stdio.h>

jmp_buf middle;
volatile int one = 1;

int jump_from_depth(int depth) {
    if (depth == 0) longjmp(middle, 1);
    return jump_from_depth(depth - 1) * one;
}

int descend(int depth) {
    if (depth) return descend(depth - 1) * one + 1;
    return setjmp(middle) ? 7 : jump_from_depth(900);
}

int main(void) {
    for (int round = 0; round < 2; round++) printf("%d\n", descend(700));
}
