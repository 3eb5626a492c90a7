/* The implementation of printf, except for floats. The LC-3 has no division or right shift, so
   digits are generated most significant first: decimal digits by subtracting powers of ten, and the
   others by shifting left. */
#include <lc3/format.h>
#include <lc3/runtime.h>

/* Linked only when the program passes a float to a variadic function. */
__attribute__((weak))
void __print_float(struct sink *sink, struct field *field, unsigned long bits);

static void put_char(struct sink *sink, int c) {
    sink->count++;
    if (!sink->is_string) {
        write_character(c);
    } else if (sink->capacity) {
        sink->capacity--;
        *sink->next++ = c;
    }
}

void __emit_text(struct sink *sink, const char *text, int length) {
    for (; length > 0; length--) put_char(sink, *text++);
}

void __emit_repeated(struct sink *sink, int c, int count) {
    for (; count > 0; count--) put_char(sink, c);
}

const char *__get_sign_prefix(const struct field *field, int negative) {
    if (negative) return "-";
    return field->flags & PLUS ? "+" : field->flags & SPACE ? " " : "";
}

int __begin_field(struct sink *sink, const struct field *field, const char *prefix, int length) {
    int padding = field->width - length;
    for (const char *p = prefix; *p; p++) padding--;
    if (padding > 0 && !(field->flags & (LEFT | ZEROS))) __emit_repeated(sink, ' ', padding);
    while (*prefix) put_char(sink, *prefix++);
    if (padding <= 0) return 0;
    if (field->flags & LEFT) return padding;
    if (field->flags & ZEROS) __emit_repeated(sink, '0', padding);
    return 0;
}

/* The two functions below write the digits of `value`, possibly with leading zeros, to `out`, and
   return the end of the digits. */
static char *write_decimal_digits(char *out, unsigned long value) {
    static const unsigned long large[] = {1000000000, 100000000, 10000000, 1000000, 100000, 10000};
    static const int small[] = {-10000, -1000, -100, -10, 0};
    const int *step = small;
    if (high_word(value) || (int)value < 0) {
        for (const unsigned long *power = large; power != large + 6; power++) {
            for (*out = '0'; value >= *power; ++*out) value -= *power;
            out++;
        }
        step++;
    }
    int rest = (int)value;
    for (; *step; step++) {
        int digit = '0';
        for (; rest + *step >= 0; digit++) rest += *step;
        *out++ = digit;
    }
    *out++ = '0' + rest;
    return out;
}

static char *write_power_of_two_digits(char *out, unsigned long value, int conversion) {
    int width = conversion == 'b' ? 1 : conversion == 'o' ? 3 : 4;
    int bits = 32;
    int digit_bits = conversion == 'o' ? 2 : width; /* the first octal digit has fewer bits */
    if (!high_word(value)) {
        value <<= 16;
        bits = 16;
        if (conversion == 'o') digit_bits = 1;
    }
    for (; bits; digit_bits = width) {
        int digit = 0;
        for (bits -= digit_bits; digit_bits; digit_bits--) {
            digit += digit;
            if ((long)value < 0) digit++;
            value <<= 1;
        }
        *out++ = digit + (digit < 10 ? '0' : conversion == 'X' ? 'A' - 10 : 'a' - 10);
    }
    return out;
}

static void print_integer(struct sink *sink, struct field *field, unsigned long value) {
    static char digits[32]; /* static, because a coroutine's stack may be small */
    char *first = digits, *end;
    const char *prefix = "";
    int conversion = field->conversion;
    if (conversion == 'd') {
        prefix = __get_sign_prefix(field, (long)value < 0);
        if ((long)value < 0) value = -value;
    }
    if (conversion == 'd' || conversion == 'u') end = write_decimal_digits(digits, value);
    else end = write_power_of_two_digits(digits, value, conversion);
    while (first != end && *first == '0') first++;

    int length = end - first;
    int zeros = (field->precision < 0 ? 1 : field->precision) - length;
    if (zeros < 0) zeros = 0;
    if (field->precision >= 0) field->flags &= ~ZEROS;
    if (field->flags & ALTERNATE) {
        if (conversion == 'o' && !zeros) zeros = 1;
        if (conversion == 'x' && length) prefix = "0x";
        if (conversion == 'X' && length) prefix = "0X";
        if (conversion == 'b' && length) prefix = "0b";
    }
    int trailing = __begin_field(sink, field, prefix, zeros + length);
    if (zeros) __emit_repeated(sink, '0', zeros);
    __emit_text(sink, first, length);
    if (trailing) __emit_repeated(sink, ' ', trailing);
}

static void print_text(struct sink *sink, struct field *field, const char *text, int length) {
    field->flags &= ~ZEROS;
    int trailing = __begin_field(sink, field, "", length);
    __emit_text(sink, text, length);
    if (trailing) __emit_repeated(sink, ' ', trailing);
}

static const char *parse_number(const char *format, int *number, va_list *arguments) {
    if (*format == '*') {
        *number = va_arg(*arguments, int);
        return format + 1;
    }
    for (*number = 0; *format >= '0' && *format <= '9'; format++)
        *number = *number * 10 + *format - '0';
    return format;
}

/* field: flag* width? ('.' precision?)? length* conversion
   Returns the address of the conversion's letter. */
static const char *parse_field(const char *format, struct field *field, va_list *arguments) {
    field->flags = field->width = 0;
    field->precision = -1;
    if (*format < 'A') {
        for (;; format++) {
            if (*format == '-') field->flags |= LEFT;
            else if (*format == '+') field->flags |= PLUS;
            else if (*format == ' ') field->flags |= SPACE;
            else if (*format == '#') field->flags |= ALTERNATE;
            else if (*format == '0') field->flags |= ZEROS;
            else break;
        }
        format = parse_number(format, &field->width, arguments);
        if (field->width < 0) {
            field->flags |= LEFT;
            field->width = -field->width;
        }
        if (*format == '.') format = parse_number(format + 1, &field->precision, arguments);
    }
    for (;; format++) {
        int c = *format;
        if (c == 'l' || c == 'j') field->flags |= LONG;
        else if (c != 'h' && c != 'z' && c != 't' && c != 'L') break;
    }
    field->conversion = *format == 'i' ? 'd' : *format;
    return format;
}

int __format(struct sink *sink, const char *format, va_list arguments) {
    struct field field;
    for (; *format; format++) {
        if (*format != '%') {
            put_char(sink, *format);
            continue;
        }
        format = parse_field(format + 1, &field, &arguments);
        int c = field.conversion;
        if (c == 'p') {
            field.flags = (field.flags & LEFT) | ALTERNATE;
            c = field.conversion = 'x';
        }
        if (c == 'd' || c == 'u' || c == 'x' || c == 'X' || c == 'o' || c == 'b') {
            unsigned long value;
            if (field.flags & LONG) value = va_arg(arguments, unsigned long);
            else if (c == 'd') value = va_arg(arguments, int);
            else value = va_arg(arguments, unsigned);
            print_integer(sink, &field, value);
        } else if (c == 's') {
            const char *text = va_arg(arguments, const char *);
            int length = 0;
            if (!text) text = "(null)";
            while (length != field.precision && text[length]) length++;
            print_text(sink, &field, text, length);
        } else if (c == 'c') {
            char character = va_arg(arguments, int);
            print_text(sink, &field, &character, 1);
        } else if (c == 'n') {
            if (field.flags & LONG) *va_arg(arguments, long *) = sink->count;
            else *va_arg(arguments, int *) = sink->count;
        } else if ((c | 32) == 'a' || ((c | 32) >= 'e' && (c | 32) <= 'g')) {
            if (!__print_float) __fail("printf: no float was passed for a float conversion");
            __print_float(sink, &field, va_arg(arguments, unsigned long));
        } else {
            if (c != '%') put_char(sink, '%');
            if (!c) break;
            put_char(sink, c);
        }
    }
    return sink->count;
}
