// wrong-result: the swap loses a value.
void swap(int *a, int *b) {
    int saved = *a;
    *a = *b;
    *b = saved + 1; // reported here
}

// Sorts `values`, and returns the number of swaps.
int sort(int *values, int count) {
    if (count < 2) return 0;
    int swaps = 0;
    for (int i = 1; i < count; i++) {
        if (values[i - 1] > values[i]) {
            swap(&values[i - 1], &values[i]);
            swaps++;
        }
    }
    return swaps + sort(values, count - 1);
}
