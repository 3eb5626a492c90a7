/* Private to the library: declarations shared by the printf family. */
#ifndef __LC3_FORMAT_H
#define __LC3_FORMAT_H

#include <stdarg.h>

/* The destination of formatted text. */
struct sink {
    int is_string;  /* otherwise it is the display */
    char *next;
    unsigned capacity;  /* the remaining capacity of the string; further output is only counted */
    int count;
};

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16, LONG = 32 };

/* One conversion specification, such as %-8.3f. */
struct field {
    int flags;
    int width;
    int precision;  /* negative when absent */
    int conversion;
};

int __format(struct sink *sink, const char *format, va_list arguments);

void __emit_text(struct sink *sink, const char *text, int length);
void __emit_repeated(struct sink *sink, int c, int count);

/* Returns the sign prefix of a number: "-", "+", " " or "". */
const char *__get_sign_prefix(const struct field *field, int negative);

/* Emits the padding and the prefix that go before `length` characters of a field, and returns
   the number of spaces that must follow them. */
int __begin_field(struct sink *sink, const struct field *field, const char *prefix, int length);

#endif
