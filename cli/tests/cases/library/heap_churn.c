// Blocks of many sizes are allocated, resized and freed. None overlap, and all finally coalesce.
// expect output: "0 damaged, 1\n"
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 64 };
struct { int *words, length; } slots[SLOTS];

int main(void) {
    int damaged = 0;
    unsigned random = 1;
    for (int step = 1; step <= 1500 + SLOTS; step++) {
        random = random * 5 + 13849;
        int slot = step > 1500 ? step - 1501 : random % 61, *words = slots[slot].words;
        int length = step % 7 ? random % 23 : random % 499;
        for (int i = 0; i < slots[slot].length; i++) damaged += words[i] != -slot;
        if (step % 3 || step > 1500) free(words), words = NULL, slots[slot].length = 0;
        if (step > 1500) continue;
        words = slots[slot].words = realloc(words, length);
        for (int i = slots[slot].length; i < length; i++) words[i] = -slot;
        slots[slot].length = length;
    }
    printf("%d damaged, %d\n", damaged, malloc(46000u) != NULL);
}
