/* Sorting and searching.

   qsort is a Shell sort. At these array sizes it makes about as many comparisons as quicksort, and
   it needs no recursion, which the static calling convention forbids. */
#include <stdlib.h>

static void swap_words(char *a, char *b, size_t size) {
    for (; size; size--) {
        char word = *a;
        *a++ = *b;
        *b++ = word;
    }
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    /* Ciura's gaps, continued with a ratio of 2.25. */
    static const size_t gaps[] = {17961, 7983, 3548, 1577, 701, 301, 132, 57, 23, 10, 4, 1, 0};
    char *end = (char *)base + count * size;
    for (const size_t *gap = gaps; *gap; gap++) {
        if (*gap >= count) continue;
        size_t stride = *gap * size;
        char *first = (char *)base + stride;
        for (char *next = first; next != end; next += size) {
            for (char *item = next; item >= first; item -= stride) {
                if (compare(item - stride, item) <= 0) break;
                swap_words(item - stride, item, size);
            }
        }
    }
}

void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *)) {
    while (count) {
        size_t half = count / 2;
        char *middle = (char *)base + half * size;
        int order = compare(key, middle);
        if (order == 0) return middle;
        if (order > 0) base = middle + size;
        count = order > 0 ? count - half - 1 : half;
    }
    return NULL;
}
