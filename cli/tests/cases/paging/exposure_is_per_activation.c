// An exposure pins only the activations that execute it, and a cast of a buffer without pointers
// exposes nothing. If every frame were pinned, these frames would fill memory.
// expect output: "2500 5\n"
#include <stdio.h>
#include <string.h>

int exposed_count;

int descend(int depth) {
    if (depth == 0) return 0;
    int words[30], *end = words + depth % 30;
    memset(words, 0, sizeof words);
    if (depth % 500 == 0) exposed_count += (unsigned)words != 0;
    return descend(depth - 1) + (end - words == depth % 30) + words[depth % 30];
}

int main(void) {
    int depth = descend(2500);
    printf("%d %d\n", depth, exposed_count);
}
