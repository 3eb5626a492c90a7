/* Integer parsing. */
#include <ctype.h>
#include <errno.h>
#include <lc3/scan.h>
#include <limits.h>
#include <stdlib.h>

static void parse_integer(const char *text, char **end, int base, struct integer *result) {
    struct source source = {text, UNLIMITED};
    __skip_space(&source);
    if (base < 0 || base == 1 || base > 36) {
        errno = EINVAL;
        source.remaining = 0;
    }
    __scan_integer(&source, base, result);
    if (end) *end = (char *)text + source.matched;
}

unsigned long strtoul(const char *text, char **end, int base) {
    struct integer integer;
    parse_integer(text, end, base, &integer);
    if (integer.overflowed) {
        errno = ERANGE;
        return ULONG_MAX;
    }
    return integer.negative ? -integer.magnitude : integer.magnitude;
}

long strtol(const char *text, char **end, int base) {
    struct integer integer;
    parse_integer(text, end, base, &integer);
    unsigned long limit = (unsigned long)LONG_MAX + integer.negative;
    if (integer.overflowed || integer.magnitude > limit) {
        errno = ERANGE;
        integer.magnitude = limit;
    }
    return integer.negative ? -integer.magnitude : integer.magnitude;
}

long atol(const char *text) {
    return strtol(text, NULL, 10);
}

/* Does not call strtol, which is much larger: atoi needs neither longs nor other bases. */
int atoi(const char *text) {
    int value = 0;
    while (isspace(*text)) text++;
    int negative = *text == '-';
    if (negative || *text == '+') text++;
    while (isdigit(*text)) value = value * 10 + *text++ - '0';
    return negative ? -value : value;
}
