// did-not-return: the base case calls `exit`.
#include <stdlib.h>

void swap(int *a, int *b) {
    int saved = *a;
    *a = *b;
    *b = saved;
}

// Sorts `values`, and returns the number of swaps.
int sort(int *values, int count) {
    if (count < 2) exit(0); // reported here
    int swaps = 0;
    for (int i = 1; i < count; i++) {
        if (values[i - 1] > values[i]) {
            swap(&values[i - 1], &values[i]);
            swaps++;
        }
    }
    return swaps + sort(values, count - 1);
}
