/* The linker substitutes this for printf if the format has only %d, %i, %c, %s and %%, with no
   flags, width or precision. That covers most formats with a tenth of the code. */
#include <lc3/runtime.h>
#include <stdarg.h>

/* Prints `value` and returns its length. Uses the negated magnitude, so that INT_MIN works. */
static int print_int(int value) {
    static const int powers[] = {10000, 1000, 100, 10, 1, 0};
    const int *power = powers;
    int count = 0;
    if (value < 0) write_character('-'), count++;
    else value = -value;
    while (power[1] && value + *power > 0) power++;
    for (; *power; power++, count++) {
        int digit = '0';
        for (; value + *power <= 0; digit++) value += *power;
        write_character(digit);
    }
    return count;
}

int __printf_plain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = 0;
    for (int c; (c = *format); format++) {
        if (c == '%' && (c = *++format) != '%') {
            int argument = va_arg(arguments, int);
            if (c == 's') {
                const char *text = argument ? (const char *)argument : "(null)";
                for (write_string(text); *text; text++) count++;
                continue;
            }
            if (c != 'c') {
                count += print_int(argument);
                continue;
            }
            c = argument;
        }
        write_character(c);
        count++;
    }
    return count;
}
