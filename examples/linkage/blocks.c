// Blocks as parameterless subprograms: under `--blocks frames`, each loop and each body below has
// an activation record, and `total` is four static links away from the innermost one.
// Compare `lc3 bench --schemes -O0 blocks.c`, with and without `--nonlocal display`.
// expect output: "2280\n"
#include <stdio.h>

int main(void) {
    int total = 0;
    for (int row = 0; row < 20; row++) {
        int start = row + row;
        for (int column = 0; column < 4; column++) {
            int cell = start + column;
            total += cell + 8;
        }
    }
    printf("%d\n", total);
}
