// The heap may use nearly all of memory. The remaining stack still pages.
// expect output: "1 500 2.50\n"
#include <stdio.h>
#include <stdlib.h>

int count(int n) { return n ? count(n - 1) % 1000 + 1 : 0; }

int main(void) {
    long taken = 0;
    for (int words = 4096; words; words /= 2)
        while (malloc(words)) taken += words;
    printf("%d %d %.2f\n", taken > 42000, count(500), 2.5);
}
