// Text that only starts a number, or is shorter than a `%c` field, is a matching failure.
#include <stdio.h>

int main(void) {
    float real;
    unsigned number;
    char text[3];
    printf("%d%d%d%d ", sscanf("infinite", "%f", &real), sscanf("100ergs", "%f", &real),
           sscanf("0xg", "%x", &number), sscanf("ab", "%3c", text));
    printf("%d%d%d%d", sscanf("infinity", "%f", &real), sscanf("nan(1)", "%f", &real),
           sscanf("0g", "%x", &number), sscanf("abc", "%3c", text));
}

// expect output: "0000 1111"
