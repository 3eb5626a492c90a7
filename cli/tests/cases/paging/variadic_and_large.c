// A segment can begin with any call: a variadic one, or one that passes and returns many words.
// given options: --stack-words 400
// expect output: "900 200 209\n"
#include <stdarg.h>
#include <stdio.h>

struct row { int cells[12]; };

int sum(int depth, ...) {
    int below = depth ? sum(depth - 1, 1, 2L) : 0;
    va_list rest;
    va_start(rest, depth);
    below += va_arg(rest, int);
    below += va_arg(rest, long);
    va_end(rest);
    return below;
}

struct row increment(struct row row, int depth) {
    if (depth) row = increment(row, depth - 1);
    for (int i = 0; i < 12; i++) row.cells[i]++;
    return row;
}

int main(void) {
    struct row row = increment((struct row){{[11] = 9}}, 199);
    printf("%d %d %d\n", sum(299, 1, 2L), row.cells[0], row.cells[11]);
}
