/* The scanf family. */
#include <ctype.h>
#include <lc3/runtime.h>
#include <lc3/scan.h>
#include <stdarg.h>
#include <stdio.h>

/* Linked only when the program passes a pointer to a float to a variadic function. */
__attribute__((weak)) unsigned long __scan_float(struct source *source);

/* Returns a pointer to the closing bracket of the scanset, such as [^a-z], that starts at `set`. */
static const char *find_set_end(const char *set) {
    if (*++set == '^') set++;
    if (*set == ']') set++;
    while (*set && *set != ']') set++;
    return set;
}

static int is_in_set(const char *set, int c) {
    const char *end = find_set_end(set);
    int negated = *++set == '^';
    for (set += negated; set != end; set++) {
        int low = *set;
        if (set[1] == '-' && set + 2 != end) set += 2;
        if (low <= c && c <= *set) return !negated;
    }
    return negated;
}

/* Performs a %c, %s or %[ conversion. A null `out` discards the text. */
static void scan_text(struct source *source, const char *conversion, char *out) {
    for (int c; (c = __peek_char(source)) != EOF; __consume_char(source)) {
        if (*conversion == 's' && isspace(c)) break;
        if (*conversion == '[' && !is_in_set(conversion, c)) break;
        if (out) *out++ = c;
        source->matched = source->position + 1;
    }
    if (out && *conversion != 'c' && source->matched == source->position) *out = '\0';
}

static void store_integer(void *out, unsigned long value, int is_long) {
    if (!out) return;
    if (is_long) *(unsigned long *)out = value;
    else *(unsigned *)out = low_word(value);
}

/* Performs one conversion, and returns whether the input matched it. */
static int scan_conversion(struct source *source, const char *conversion, void *out, int is_long) {
    int c = *conversion | 32;
    unsigned long value;
    source->matched = source->position - 1;
    if (*conversion == '[' || c == 'c' || c == 's') {
        scan_text(source, conversion, out);
        return source->matched == source->position && !(c == 'c' && source->remaining);
    }
    if (c == 'a' || (c >= 'e' && c <= 'g')) {
        if (!__scan_float) __fail("scanf: no pointer to a float was passed for a float conversion");
        value = __scan_float(source);
        is_long = 1;
    } else {
        struct integer integer;
        if (c == 'd' || c == 'u') __scan_integer(source, 10, &integer);
        else if (c == 'x' || c == 'p') __scan_integer(source, 16, &integer);
        else if (c == 'o') __scan_integer(source, 8, &integer);
        else if (c == 'b') __scan_integer(source, 2, &integer);
        else if (c == 'i') __scan_integer(source, 0, &integer);
        else return 0;
        value = integer.negative ? -integer.magnitude : integer.magnitude;
    }
    /* Consumed text that only starts a number, such as "1e+", is a matching failure. */
    if (source->matched != source->position) return 0;
    store_integer(out, value, is_long);
    return 1;
}

static int scan_format(const char *text, const char *format, va_list arguments) {
    struct source source = {text};
    int assigned = 0, converted = 0;
    for (; *format; format++) {
        source.remaining = UNLIMITED;
        if (isspace(*format)) {
            __skip_space(&source);
            continue;
        }
        if (*format != '%' || format[1] == '%') {
            if (*format == '%') {
                format++;
                __skip_space(&source);
            }
            if (__peek_char(&source) == EOF) return converted ? assigned : EOF;
            if (__peek_char(&source) != *format) break;
            __consume_char(&source);
            continue;
        }

        /* field: '%' '*'? width? length* conversion */
        void *out = NULL;
        unsigned width = 0;
        int is_long = 0;
        if (*++format == '*') format++;
        else out = va_arg(arguments, void *);
        while (isdigit(*format)) width = width * 10 + *format++ - '0';
        for (;; format++) {
            int c = *format;
            if (c == 'l' || c == 'j') is_long = 1;
            else if (c != 'h' && c != 'z' && c != 't' && c != 'L') break;
        }
        if (*format == 'n') {
            store_integer(out, source.position, is_long);
            continue;
        }

        if (*format != 'c' && *format != '[') __skip_space(&source);
        if (__peek_char(&source) == EOF) return converted ? assigned : EOF;
        source.remaining = width ? width : *format == 'c' ? 1 : UNLIMITED;
        if (!scan_conversion(&source, format, out, is_long)) break;
        converted = 1;
        if (out) assigned++;
        if (*format == '[' && !*(format = find_set_end(format))) break;
    }
    return assigned;
}

int vsscanf(const char *text, const char *format, va_list arguments) {
    return scan_format(text, format, arguments);
}

int vscanf(const char *format, va_list arguments) {
    return scan_format(NULL, format, arguments);
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
    return stream == stdin ? vscanf(format, arguments) : EOF;
}

int sscanf(const char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vsscanf(text, format, arguments);
}

int scanf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vscanf(format, arguments);
}

int fscanf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vfscanf(stream, format, arguments);
}
