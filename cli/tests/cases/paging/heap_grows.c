// The heap grows while frames are paged out, and paging them back in must not overwrite it.
// expect output: "20 blocks, 0 damaged\n"
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 1000 };
int *blocks[20], count;

int descend(int depth) {
    if (depth == 0) return 0;
    if (depth <= 2000 && depth % 100 == 0 && (blocks[count] = malloc(WORDS))) {
        for (int i = 0; i < WORDS; i++) blocks[count][i] = count + i;
        count++;
    }
    return descend(depth - 1) ^ depth;
}

int main(void) {
    int damaged = descend(12000) != 12000;
    for (int block = 0; block < count; block++)
        for (int i = 0; i < WORDS; i++) damaged += blocks[block][i] != block + i;
    printf("%d blocks, %d damaged\n", count, damaged);
}
