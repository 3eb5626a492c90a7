// wrong-result: it does not recurse.
void swap(int *a, int *b) {
    int saved = *a;
    *a = *b;
    *b = saved;
}

// Sorts `values`, and returns the number of swaps.
int sort(int *values, int count) { // reported here
    int swaps = 0;
    for (; count > 1; count--) {
        for (int i = 1; i < count; i++) {
            if (values[i - 1] > values[i]) {
                swap(&values[i - 1], &values[i]);
                swaps++;
            }
        }
    }
    return swaps;
}
