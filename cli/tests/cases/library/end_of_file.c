// `clearerr` and `ungetc` clear the end-of-file indicator, and the next read at the end sets it.
#include <stdio.h>

void show(int c) { printf("%d:%d ", c, feof(stdin)); }

int main(void) {
    show(getchar());
    clearerr(stdout), show(0);
    clearerr(stdin), show(0);
    show(getchar());
    show(ungetc('a', stdin));
    show(getchar());
    show(getchar());
}

// expect output: "-1:1 0:1 0:0 -1:1 97:0 97:0 -1:1 "
