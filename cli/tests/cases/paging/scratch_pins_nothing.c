// Structure results, and arrays that are passed only to calls that cannot recurse, pin no frame.
// If they did, these frames would fill memory.
// expect output: "1500 8 3\n"
#include <stdio.h>
#include <string.h>

struct totals { int frames, letters, last; };

void fill(int *words, int count, int value) { while (count--) *words++ = value; }

struct totals descend(int depth, int length) {
    if (depth == 0) return (struct totals){0, length, 0};
    char text[40];
    int sized[depth % 5 + 1], *alias = sized;
    strcpy(text, depth & 1 ? "odd text" : "even");
    fill(alias, depth % 5 + 1, 3);
    struct totals below = descend(depth - 1, strlen(text));
    below.frames += text[0] == (depth & 1 ? 'o' : 'e');
    below.last = alias[depth % 5];
    return below;
}

int main(void) {
    struct totals totals = descend(1500, 0);
    printf("%d %d %d\n", totals.frames, totals.letters, totals.last);
}
