// Generics: `measure` is compiled twice, once for each type that a call gives T.
// expect output: "-4..9 0.25..2.50\n"
#include <linkage.h>
#include <stdio.h>

generic(T) struct range { T low, high; };

generic(T) struct range(T) measure(const T *items, int count) {
    struct range(T) range = {items[0], items[0]};
    for (int i = 1; i < count; i++) {
        if (items[i] < range.low) range.low = items[i];
        if (items[i] > range.high) range.high = items[i];
    }
    return range;
}

int main(void) {
    struct range(int) whole = measure((int[]){3, -4, 9}, 3);
    struct range(float) real = measure((float[]){2.5, 0.25}, 2);
    printf("%d..%d %.2f..%.2f\n", whole.low, whole.high, real.low, real.high);
}
