// Jensen's device: a by-name argument is evaluated at each use, so one function sums any series.
// expect output: "385 32\n"
#include <linkage.h>
#include <stdio.h>

int sum(by_name int index, int last, by_name int term) {
    int total = 0;
    for (index = 1; index <= last; index++) total += term;
    return total;
}

int main(void) {
    int i, a[] = {0, 1, 2, 3}, b[] = {0, 4, 5, 6};
    printf("%d ", sum(i, 10, i * i));
    printf("%d\n", sum(i, 3, a[i] * b[i]));
}
