// In a later segment, the memory below the stack holds older frames. Assembly may use 1,000 words
// at any depth, and the run stops when it uses so much more that it overwrites those frames.
// given options: --convention textbook --stack-words 20000 support/descend.asm
// expect output: "990\n"
// expect stop: overflow
#include <stdio.h>

int descend(int depth);

int recurse(int depth, int assembly_depth) {
    volatile int padding[200];
    padding[0] = depth % 10 ? 0 : descend(330) - 330;
    return (depth ? recurse(depth - 1, assembly_depth) : descend(assembly_depth)) + padding[0];
}

int main(void) {
    printf("%d\n", 3 * recurse(300, 330));
    for (int depth = 90; depth < 110; depth++) recurse(depth, 3000);
}
