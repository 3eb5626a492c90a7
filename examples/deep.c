/* A recursion a million frames deep, in a memory of 65,536 words. */
#include <stdio.h>

/* Not a tail call: each frame has work to do on the way back. */
unsigned checksum(long depth) {
    if (depth == 0) return 1;
    return (checksum(depth - 1) ^ (unsigned)depth) * 3;
}

int main(void) {
    printf("%u\n", checksum(1000000));
    return 0;
}
