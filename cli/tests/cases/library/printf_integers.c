// Every integer, character and string conversion, with flags, widths and precisions.
#include <stdio.h>

int main(void) {
    printf("%d %d %d %i %u\n", 0, 32767, -32767 - 1, -10000, 65535u);
    printf("%ld %ld %lu %ld\n", 2147483647L, -2147483647L - 1, 4294967295UL, 65536L);
    printf("%x %X %o %lx %lo %#x %#o %#x\n", 0xbeefu, 0xabu, 0177777u, 0xdeadbeefUL, 0xffffffffUL, 255, 8, 0);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%+05d]\n", 42, 42, -42, 42, 42, 42);
    printf("[%.3d] [%8.3d] [%.0d] [%#.0o] [%#08x]\n", 7, -7, 0, 0, 0x1f);
    printf("[%*d] [%*d] [%.*d] [%.*d]\n", 4, 1, -4, 2, 3, 3, -1, 4);
    printf("[%c] [%3c] [%s] [%6s] [%-6s] [%.2s] 100%%\n", 'a', 'b', "text", "ab", "ab", "abcdef");

    char text[8];
    int so_far, length = snprintf(text, sizeof text, "%s%n=%d", "answer", &so_far, 42);
    printf("%d %d %s %d\n", length, so_far, text, snprintf(NULL, 0, "%5d", 1));
    fprintf(stdout, "%d %s\n", sprintf(text, "%02hd:%02zu", 9, (size_t)5), text);
}

// expect output: "0 32767 -32768 -10000 65535\n"
// expect output: "2147483647 -2147483648 4294967295 65536\n"
// expect output: "beef AB 177777 deadbeef 37777777777 0xff 010 0\n"
// expect output: "[   42] [42   ] [-0042] [+42] [ 42] [+0042]\n"
// expect output: "[007] [    -007] [] [0] [0x00001f]\n"
// expect output: "[   1] [2   ] [003] [4]\n"
// expect output: "[a] [  b] [text] [    ab] [ab    ] [ab] 100%\n"
// expect output: "9 6 answer= 5\n"
// expect output: "5 09:05\n"
