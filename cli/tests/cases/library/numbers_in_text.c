// Conversions parse the longest valid prefix, and floats are rounded once.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

void integer(const char *text, int base) {
    char *end;
    long value = strtol(text, &end, base);
    printf("%ld<%s> ", value, end);
}

void real(const char *text) {
    char *end;
    float value = strtof(text, &end);
    printf("%.9g<%s> ", value, end);
}

int main(void) {
    printf("%d %d %ld\n", atoi("  -123x"), atoi("+"), atol("1000000"));
    integer("0x", 0), integer("0x1fg", 0), integer("019", 0), integer(" -zz", 36), integer(" -", 10);
    integer("-2147483648", 10);
    int saturated = strtol("99999999999999999999", NULL, 10) == LONG_MAX;
    printf("%d %d\n", saturated, errno == ERANGE);
    real("1e"), real(".5e+1x"), real("."), real("-0"), real("0x1.8p1"), real("-INFINITY"), real("1e39");
    putchar('\n');
    real("16777217"), real("16777217.000000000000000000001"), real("7.1e-46"), real("7e-46");
    putchar('\n');
}

// expect output: "-123 0 1000000\n"
// expect output: "0<x> 31<g> 1<9> -1295<> 0< -> -2147483648<> 1 1\n"
// expect output: "1<e> 5<x> 0<.> -0<> 3<> -inf<> inf<> \n"
// expect output: "16777216<> 16777218<> 1.40129846e-45<> 0<> \n"
