/* The printf family: each chooses a sink for __format. */
#include <lc3/format.h>
#include <stdio.h>

int vprintf(const char *format, va_list arguments) {
    struct sink sink;
    sink.is_string = sink.count = 0;
    return __format(&sink, format, arguments);
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    return stream == stdin ? EOF : vprintf(format, arguments);
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    struct sink sink = {1, text, size ? size - 1 : 0, 0};
    __format(&sink, format, arguments);
    if (size) *sink.next = '\0';
    return sink.count;
}

int vsprintf(char *text, const char *format, va_list arguments) {
    return vsnprintf(text, (size_t)-1, format, arguments);
}

int printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vprintf(format, arguments);
}

int fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vfprintf(stream, format, arguments);
}

int snprintf(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vsnprintf(text, size, format, arguments);
}

int sprintf(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    return vsprintf(text, format, arguments);
}
