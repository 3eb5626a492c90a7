// Parameter modes: one body, called as swap(i, a[i]), under four modes.
// expect output: "value:        i=0 a=1,7\n"
// expect output: "value-result: i=1 a=0,7\n"
// expect output: "reference:    i=1 a=0,7\n"
// expect output: "name:         i=1 a=1,0\n"
#include <linkage.h>
#include <stdio.h>

#define SWAP { int kept = x; x = y; y = kept; }

void value(int x, int y) SWAP
void value_result(by_value_result int x, by_value_result int y) SWAP
void reference(by_reference int x, by_reference int y) SWAP
// By the time that y is assigned, i has changed, and so has the element that a[i] names.
void name(by_name int x, by_name int y) SWAP

#define TRY(label, swap) { \
    int i = 0, a[] = {1, 7}; \
    swap(i, a[i]); \
    printf("%-13s i=%d a=%d,%d\n", label, i, a[0], a[1]); \
}

int main(void) {
    TRY("value:", value)
    TRY("value-result:", value_result)
    TRY("reference:", reference)
    TRY("name:", name)
}
