// Bindings on a value stack pin no frame. Under the other schemes, this recursion overflows.
// given options: --dynamic stacks
// expect output: "2000 0\n"
#include <linkage.h>
#include <stdio.h>

dynamic int depth = 0;

int descend(int remaining) {
    volatile int scratch[40];
    dynamic int depth = depth + 1;
    scratch[0] = remaining > 1 ? descend(remaining - 1) : depth;
    return scratch[0];
}

int main(void) {
    int deepest = descend(2000);
    printf("%d %d\n", deepest, depth);
}
