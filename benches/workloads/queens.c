/* Counts the ways to place 11 queens: compiled recursion over arrays. */
#include <stdio.h>

enum { SIZE = 11, ROUNDS = 50 };

char file[SIZE], rising[2 * SIZE], falling[2 * SIZE];

int place(int row) {
    if (row == SIZE) return 1;
    int ways = 0;
    for (int column = 0; column < SIZE; column++) {
        int up = row + column, down = row - column + SIZE;
        if (file[column] || rising[up] || falling[down]) continue;
        file[column] = rising[up] = falling[down] = 1;
        ways += place(row + 1);
        file[column] = rising[up] = falling[down] = 0;
    }
    return ways;
}

int main(void) {
    unsigned short sum = 0;
    for (int round = 0; round < ROUNDS; round++) sum = 3 * sum + place(0);
    printf("%u\n", sum);
    return 0;
}
