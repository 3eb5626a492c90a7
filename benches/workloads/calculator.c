/* Evaluates an expression by recursive descent: mutual recursion, a switch, multiplying and dividing. */
#include <stdio.h>

enum { ROUNDS = 20, VALUES = 30000 };

const char *next;
unsigned short x;

unsigned short sum(void);

unsigned short factor(void) {
    unsigned short value = 0;
    switch (*next) {
    case '(':
        next++;
        value = sum();
        next++;
        return value;
    case '-':
        next++;
        return -factor();
    case 'x':
        next++;
        return x;
    default:
        while (*next >= '0' && *next <= '9') value = 10 * value + (*next++ - '0');
        return value;
    }
}

unsigned short product(void) {
    unsigned short value = factor();
    while (*next == '*' || *next == '/') {
        if (*next++ == '*') value = (unsigned)value * factor();
        else value /= factor();
    }
    return value;
}

unsigned short sum(void) {
    unsigned short value = product();
    while (*next == '+' || *next == '-') {
        if (*next++ == '+') value += product();
        else value -= product();
    }
    return value;
}

int main(void) {
    unsigned short total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (x = 1; x <= VALUES; x++) {
            next = "((x+12)*(x-345)+-(6789/x))*(1+(2+(3+x)*4)/5)-x/(x/16+1)";
            total = 3 * total + sum();
        }
    }
    printf("%u\n", total);
    return 0;
}
