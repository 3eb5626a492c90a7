/* printf's %f, %e, %g and %a. A float is expanded to all of its decimal digits and then rounded
   once, ties to even, so every printed digit is correct. */
#include <lc3/binary32.h>
#include <lc3/decimal.h>
#include <lc3/format.h>

#define is_upper(field) (!((field)->conversion & 32))

/* Adds one to the last digit. */
static void increment_last_digit(struct decimal *d) {
    while (d->count && d->digits[d->count - 1] == 9) d->count--;
    if (d->count) {
        d->digits[d->count - 1]++;
    } else {
        d->digits[d->count++] = 1;
        d->point++;
    }
}

static void expand_to_decimal(const struct number *n, struct decimal *d) {
    int exponent = n->exponent + 24;
    d->count = d->inexact = d->point = 0;
    for (long bits = n->significand << 8; bits; bits <<= 1, exponent--) {
        __decimal_double(d);
        if (bits < 0) {
            while (d->count < d->point) d->digits[d->count++] = 0;
            increment_last_digit(d);
        }
    }
    for (; exponent > 0; exponent--) __decimal_double(d);
    for (; exponent < 0; exponent++) __decimal_halve(d);
    if (!d->count) d->point = 1;
}

static void round_to_digits(struct decimal *d, int digit_count) {
    if (digit_count >= d->count) return;
    int next = digit_count < 0 ? 0 : d->digits[digit_count];
    int is_odd = digit_count > 0 && d->digits[digit_count - 1] & 1;
    int rounds_up = next > 5 || (next == 5 && (is_odd || digit_count + 1 < d->count));
    d->count = digit_count < 0 ? 0 : digit_count;
    if (rounds_up) increment_last_digit(d);
    __decimal_trim(d);
}

/* Writes an exponent such as "e+05" to `text`, and returns its length. */
static int format_exponent(char *text, int letter, int exponent, int min_digits) {
    char *out = text;
    *out++ = letter;
    *out++ = exponent < 0 ? '-' : '+';
    if (exponent < 0) exponent = -exponent;
    if (exponent >= 100) *out++ = '1', exponent -= 100, min_digits = 2;
    int tens = 0;
    for (; exponent >= 10; exponent -= 10) tens++;
    if (tens || min_digits == 2) *out++ = '0' + tens;
    *out++ = '0' + exponent;
    return out - text;
}

/* Prints the digits of `d`, with the point after the first `integer_digits` digits.
   `integer_digits` may be zero or negative. */
static void print_digits(struct sink *sink, const struct field *field, const char *prefix,
                         const struct decimal *d, int integer_digits,
                         const char *suffix, int suffix_length) {
    int has_point = field->precision || field->flags & ALTERNATE;
    int first = integer_digits > 0 ? 0 : integer_digits - 1;
    int end = integer_digits + field->precision;
    int trailing = __begin_field(sink, field, prefix, end - first + has_point + suffix_length);
    for (int i = first; i != end; i++) {
        int digit = i >= 0 && i < d->count ? d->digits[i] : 0;
        __emit_repeated(sink, digit + (digit < 10 ? '0' : is_upper(field) ? 'A' - 10 : 'a' - 10),
                        1);
        if (i + 1 == integer_digits) __emit_repeated(sink, '.', has_point);
    }
    __emit_text(sink, suffix, suffix_length);
    __emit_repeated(sink, ' ', trailing);
}

/* Returns the style for %g, 'e' or 'f', and converts `field->precision` to fraction digits. */
static int choose_style(struct field *field, struct decimal *d) {
    int significant = field->precision ? field->precision : 1;
    round_to_digits(d, significant);
    int style = d->point > significant || d->point < -3 ? 'e' : 'f';
    if (!(field->flags & ALTERNATE)) significant = d->count;
    field->precision = significant - (style == 'e' ? 1 : d->point);
    if (field->precision < 0) field->precision = 0;
    return style;
}

static void print_decimal(struct sink *sink, struct field *field, const struct number *n) {
    struct decimal d;
    char suffix[5];
    int style = field->conversion | 32, suffix_length = 0;
    expand_to_decimal(n, &d);
    if (field->precision < 0) field->precision = 6;
    if (style == 'g') style = choose_style(field, &d);
    round_to_digits(&d, field->precision + (style == 'e' ? 1 : d.point));
    int integer_digits = style == 'e' ? 1 : d.point;
    if (style == 'e')
        suffix_length = format_exponent(suffix, is_upper(field) ? 'E' : 'e', d.point - 1, 2);
    print_digits(sink, field, __get_sign_prefix(field, n->sign), &d, integer_digits, suffix,
                 suffix_length);
}

static void print_hexadecimal(struct sink *sink, struct field *field, const struct number *n) {
    struct decimal d; /* its digits are hexadecimal here */
    char prefix[4], *out = prefix, suffix[5];
    unsigned long bits = n->significand << 5; /* the first digit fills the top four bits */
    if (field->precision >= 0 && field->precision < 6) {
        unsigned long unit = 1UL << (28 - 4 * field->precision);
        bits = (bits + unit / 2 - !(bits & unit)) & -unit;
    }
    for (d.count = 0; bits; bits <<= 4) d.digits[d.count++] = high_word(bits) >> 12;
    if (field->precision < 0) field->precision = d.count ? d.count - 1 : 0;
    if ((*out = *__get_sign_prefix(field, n->sign))) out++;
    out[0] = '0', out[1] = is_upper(field) ? 'X' : 'x', out[2] = '\0';
    int exponent = d.count ? n->exponent + 23 : 0;
    int length = format_exponent(suffix, is_upper(field) ? 'P' : 'p', exponent, 1);
    print_digits(sink, field, prefix, &d, 1, suffix, length);
}

void __print_float(struct sink *sink, struct field *field, binary32 x) {
    if (!is_finite(x)) {
        field->flags &= ~ZEROS;
        int trailing = __begin_field(sink, field, __get_sign_prefix(field, get_sign(x)), 3);
        __emit_text(sink, (is_upper(field) ? "INFNAN" : "infnan") + (is_nan(x) ? 3 : 0), 3);
        __emit_repeated(sink, ' ', trailing);
        return;
    }
    struct number n;
    __unpack_float(x, &n);
    if ((field->conversion | 32) == 'a') print_hexadecimal(sink, field, &n);
    else print_decimal(sink, field, &n);
}
