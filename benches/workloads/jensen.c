/* Jensen's device: a double sum whose terms and indices are passed by name, so every use calls a thunk. */
#include <linkage.h>
#include <stdio.h>

enum { SIZE = 100, ROUNDS = 2000 };

unsigned weights[SIZE];

unsigned sum(by_name int index, int count, by_name unsigned term) {
    unsigned total = 0;
    for (index = 0; index < count; index++) total += term;
    return total;
}

int main(void) {
    unsigned check = 0;
    int i, j;
    for (int round = 0; round < ROUNDS; round++) {
        for (i = 0; i < SIZE; i++) weights[i] += i + round;
        check = 3 * check + sum(i, SIZE, sum(j, SIZE, (weights[i] & weights[j]) + j));
    }
    printf("%u\n", check);
    return 0;
}
