// Formats without flags or widths use a smaller routine, which must produce the same output.
#include <stdio.h>

int main(void) {
    int count = printf("%d %i %d %d %d %d|%c|%s|%%d\n", 0, 7, 10, 32767, -32767 - 1, -1000, 'x', "text");
    printf("%d\n", count);
}

// expect output: "0 7 10 32767 -32768 -1000|x|text|%d\n36\n"
