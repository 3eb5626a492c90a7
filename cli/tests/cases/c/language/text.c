// Strings hold UTF-8, one byte in each word, and a device register is an ordinary volatile word.
// expect output: "\u00C3\u00A9\tAB?\n3 258 233 233\n!"
#include <stdio.h>

#define DISPLAY_DATA (*(volatile unsigned *)0xFE06)

int main(void) {
    fputs("é" "\t\101\x42\?\
\n", stdout);
    printf("%d %d %d %d\n", (int)sizeof "é", "\x102"[0], L"é"[0], ("é" L"")[0]);
    DISPLAY_DATA = '!';
    return 0;
}
