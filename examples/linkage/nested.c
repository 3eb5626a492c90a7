// Nested functions: `closer` uses a parameter of the call that it is in, even when qsort calls it.
// Compare the code of `lc3 cc -S -O0 --nonlocal chain` and `--nonlocal display`.
// expect output: "12 7 19 3 30\n"
#include <stdio.h>
#include <stdlib.h>

void sort_by_distance(int *items, int count, int target) {
    int distance(int item) { return abs(item - target); }
    int closer(const void *a, const void *b) {
        return distance(*(const int *)a) - distance(*(const int *)b);
    }
    qsort(items, count, sizeof *items, closer);
}

int main(void) {
    int items[] = {30, 3, 12, 19, 7};
    sort_by_distance(items, 5, 12);
    for (int i = 0; i < 5; i++) printf("%d%c", items[i], i < 4 ? ' ' : '\n');
}
