// scanf converts, skips, stops at a mismatch, and reports end of input on every later call.
// given input: "12 -0x1F 077 123456789\n3.25e1 word,rest of line\n12345 x\n"
#include <stdio.h>

int main(void) {
    int a, b, c, taken;
    long big;
    float real;
    char word[8], line[20], letter;
    int n = scanf("%d%i%i%ld", &a, &b, &c, &big);
    printf("%d: %d %d %d %ld\n", n, a, b, c, big);
    n = scanf("%f %[a-z],%[^\n]", &real, word, line);
    printf("%d: %g <%s> <%s>\n", n, real, word, line);
    n = scanf("%2d%*1d%d%d", &a, &b, &c);
    printf("%d: %d %d\n", n, a, b);
    n = scanf("%c", &letter);
    printf("%d: %c\n", n, letter);
    for (int i = 0; i < 3; i++) printf("%d ", scanf("%d", &a));
    n = sscanf("ff 10% abcdef", "%x %d%% %3s%n", (unsigned *)&a, &b, word, &taken);
    printf("%d: %d %d %s %d\n", n, a, b, word, taken);
}

// expect output: "4: 12 -31 63 123456789\n"
// expect output: "3: 32.5 <word> <rest of line>\n"
// expect output: "2: 12 45\n"
// expect output: "1: x\n"
// expect output: "-1 -1 -1 3: 255 10 abc 10\n"
