// A coroutine's stack is a heap block, and assembly that outgrows it would overwrite its neighbour.
// given options: --convention textbook support/descend.asm
// expect output: "300\n"
// expect stop: overflow
// expect message: coroutine
#include <coroutine.h>
#include <stdio.h>
#include <stdlib.h>

int descend(int depth);

int run(int depth) { return descend(depth); }

int main(void) {
    malloc(10000);
    printf("%d\n", co_resume(co_create(run, 200), 300));
    printf("%d\n", co_resume(co_create(run, 200), 1000));
}
