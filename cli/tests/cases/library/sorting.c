// qsort orders multi-word records, and bsearch finds exactly those that are present.
#include <stdio.h>
#include <stdlib.h>

struct record { int key, check; } records[200];

int by_key(const void *a, const void *b) {
    return ((const struct record *)a)->key - ((const struct record *)b)->key;
}

int main(void) {
    for (int i = 0; i < 200; i++) records[i] = (struct record){i * 77 % 200 * 2, i * 77 % 200};
    qsort(records, 0, sizeof *records, by_key);
    qsort(records, 200, sizeof *records, by_key);
    int in_place = 0, found = 0;
    for (int i = 0; i < 200; i++) in_place += records[i].check == i;
    for (struct record expected = {-1}; expected.key <= 400; expected.key++) {
        struct record *match = bsearch(&expected, records, 200, sizeof *records, by_key);
        if (match) found += match->key == expected.key ? 1 : 1000;
    }
    printf("%d %d %d %d\n", in_place, found, div(-7, 2).rem, abs(-3));
}

// expect output: "200 200 -1 3\n"
