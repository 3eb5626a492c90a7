// A program that never reads the keyboard cannot recover an address that it prints.
// expect output: "1500\n"
#include <stdio.h>

int descend(int depth) {
    int words[40];
    if (depth == 0) return 0;
    fprintf(stdin, "%p\n", words); // This stream takes no output.
    return descend(depth - 1) + 1;
}

int main(void) { printf("%d\n", descend(1500)); }
