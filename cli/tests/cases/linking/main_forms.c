// A `main` with arguments and no result, and calls that a prototype would reject.
// expect output: "1 1 7 7\n"
#include <stdio.h>

int first();

void main(int argc, char **argv) { printf("%d %d %d %d\n", argc, !argv[argc], first(7), first(7, 8, 9)); }

int first(n) int n; { return n; }
