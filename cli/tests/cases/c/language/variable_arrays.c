// A variable-length array keeps the length it was declared with, and is freed by every exit.
// expect status: 0
#include <assert.h>

static long trace(int n, long matrix[*][*]);
static long trace(int n, long matrix[n][n]) {
    long sum = 0;
    for (long (*row)[n] = matrix; row < matrix + n; row++) sum += (*row)[row - matrix];
    return sum;
}

static int touch(volatile int *array, int last) { return array[last] = array[0] = 1; }

int main(void) {
    int n = 3;
    typedef long row[n++];
    row matrix[n - 1];
    n = 100;
    assert(sizeof(row) == 3 * sizeof(long) && sizeof matrix == 9 * sizeof(long));
    assert(sizeof(char[n][2]) == 200);
    for (int i = 0; i < 9; i++) matrix[i / 3][i % 3] = 10000L * i;
    assert(trace(3, matrix) == 120000);

    // Any of these would fill memory if its array were not freed.
    int trips = 0;
    for (int i = 0; i < 100; i++) {
        int block[10 * n];
        trips += touch(block, 10 * n - 1);
        if (i % 2) continue;
        do {
            int inner[10 * n];
            if (touch(inner, 1)) break;
        } while (1);
    }
again:;
    int repeated[10 * n];
    if ((trips += touch(repeated, 5)) < 200) goto again;
    assert(trips == 200 && trace(3, matrix) == 120000);
    return 0;
}
