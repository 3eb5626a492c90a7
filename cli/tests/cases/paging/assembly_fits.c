// Assembly may use more than its guaranteed 1,000 words while the memory below is free.
// given options: --convention textbook support/descend.asm
// expect output: "5000 7\n"
#include <stdio.h>
#include <stdlib.h>

int descend(int depth);

int main(void) {
    int *cell = malloc(sizeof *cell);
    *cell = 7;
    int depth = descend(5000);
    printf("%d %d\n", depth, *cell);
}
