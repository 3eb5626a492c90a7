// fgets splits long lines and keeps a last line that has no newline.
// given input: "one\ntoo long\nend"
#include <stdio.h>

int main(void) {
    char line[6];
    ungetc(getchar() - 32, stdin);
    while (fgets(line, sizeof line, stdin)) {
        fputs(line, stdout);
        putc('|', stdout);
    }
    printf("%d %d %d\n", feof(stdin) != 0, getchar(), getchar());
}

// expect output: "One\n"
// expect output: "|too l|ong\n"
// expect output: "|end|1 -1 -1\n"
