// build-error: a misspelled variable.
void swap(int *a, int *b) {
    int saved = *a;
    *a = *b;
    *b = saved;
}

// Sorts `values`, and returns the number of swaps.
int sort(int *values, int count) {
    if (count < 2) return 0;
    int swaps = 0;
    for (int i = 1; i < count; i++) {
        if (values[i - 1] > values[i]) {
            swap(&values[i - 1], &values[i]);
            swap_count++; // reported here
        }
    }
    return swaps + sort(values, count - 1);
}
