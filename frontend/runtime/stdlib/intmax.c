/* The functions of inttypes.h. intmax_t is long, and wchar_t has the representation of char. */
#include <inttypes.h>
#include <stdlib.h>

intmax_t imaxabs(intmax_t value) {
    return labs(value);
}

imaxdiv_t imaxdiv(intmax_t dividend, intmax_t divisor) {
    return (imaxdiv_t){dividend / divisor, dividend % divisor};
}

intmax_t strtoimax(const char *text, char **end, int base) {
    return strtol(text, end, base);
}

uintmax_t strtoumax(const char *text, char **end, int base) {
    return strtoul(text, end, base);
}

intmax_t wcstoimax(const wchar_t *text, wchar_t **end, int base) {
    return strtol((const char *)text, (char **)end, base);
}

uintmax_t wcstoumax(const wchar_t *text, wchar_t **end, int base) {
    return strtoul((const char *)text, (char **)end, base);
}
