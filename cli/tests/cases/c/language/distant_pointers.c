// A pointer difference is correct when the element count fits in `int` but the word count does not.
// expect output: "19999 -19999 19999 -1 3\n"
#include <stdio.h>

long row[20000];
long *volatile first = row, *volatile last = &row[19999];

int main(void) {
    int length = 5, grid[4][length];
    printf("%d %d %d %d %d\n", last - first, first - last, &row[19999] - row, row - 1 - row,
           &grid[3] - grid);
}
