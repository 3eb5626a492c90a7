// A store invalidates every cached or hoisted load that it may alias.
#include <stdio.h>

int bound = 10, table[4];
int *volatile to_bound = &bound;
volatile int one = 1;

void shrink(void) { bound--; }

int main(void) {
    int *p = to_bound, i = one, j = one, trips = 0;
    for (int k = 0; k < bound - 1; k++) --*p, trips++;
    for (int k = 0; k < bound * 2; k++) shrink(), trips++;
    table[i] = 1, table[j] = 2;
    int first = table[i];
    table[2] = 3, table[i + 1] = 4;
    printf("%d %d %d %d\n", trips, bound, first, table[2]);

    // A division that the loop never reaches must not be moved ahead of it.
    int zero = i - j;
    for (int k = 0; k < 3; k++) if (zero) trips += i / zero;
    return trips != 9;
}

// expect output: "9 1 2 4\n"
