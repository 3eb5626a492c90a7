/* Correctly rounded float parsing. The digits are stored in decimal, scaled by powers of two into
   [0.5, 1), and then doubled to extract one bit at a time. */
#include <errno.h>
#include <lc3/binary32.h>
#include <lc3/decimal.h>
#include <lc3/scan.h>
#include <stdlib.h>

static int accept_character(struct source *source, int c) {
    if (__peek_char(source) != c) return 0;
    __consume_char(source);
    return 1;
}

static int accept_word(struct source *source, const char *word) {
    for (; *word; word++)
        if (!__accept_letter(source, *word)) return 0;
    source->matched = source->position;
    return 1;
}

/* digits: digit* ('.' digit*)?
   Returns whether there was a digit. `has_digit` is true if a leading zero was already consumed. */
static int scan_digits(struct source *source, int base, struct decimal *d, int has_digit) {
    int in_fraction = 0;
    d->count = d->point = d->inexact = 0;
    for (;;) {
        if (has_digit) source->matched = source->position;
        int digit = __accept_digit(source, base);
        if (digit < 0) {
            if (in_fraction || !accept_character(source, '.')) break;
            in_fraction = 1;
            continue;
        }
        has_digit = 1;
        if (!digit && !d->count) {
            d->point -= in_fraction;
            continue;
        }
        d->point += !in_fraction;
        if (d->count < DECIMAL_DIGITS) d->digits[d->count++] = digit;
        else d->inexact |= digit;
    }
    __decimal_trim(d);
    return has_digit;
}

/* exponent: (letter sign? digit+)?
   Returns the exponent plus `offset`, clamped to a range that is much wider than a float's. */
static int scan_exponent(struct source *source, int letter, long offset) {
    if (__accept_letter(source, letter)) {
        int negative = __accept_sign(source);
        long exponent = 0;
        for (int digit; (digit = __accept_digit(source, 10)) >= 0;) {
            if (exponent < 1000000) exponent = exponent * 10 + digit;
            source->matched = source->position;
        }
        offset += negative ? -exponent : exponent;
    }
    return offset > 1000 ? 1000 : offset < -1000 ? -1000 : (int)offset;
}

static binary32 from_decimal(struct decimal *d, int exponent) {
    struct number n = {0};
    if (exponent > 39) return INFINITE;
    if (exponent < -45) return 0;
    for (d->point = exponent; d->point > 0; n.exponent++) __decimal_halve(d);
    /* Extract two more bits than a float holds, so that the remainder is only a sticky bit. */
    for (; !(n.significand & HIDDEN_BIT << 2); n.exponent--) {
        __decimal_double(d);
        n.significand <<= 1;
        if (d->point > 0) {
            /* Remove the leading one and the zeros that follow it. */
            int skipped = 1;
            while (skipped < d->count && !d->digits[skipped]) skipped++;
            d->count -= skipped;
            d->point -= skipped;
            for (int i = 0; i < d->count; i++) d->digits[i] = d->digits[i + skipped];
            n.significand |= 1;
        }
    }
    n.low_bits = d->count || d->inexact;
    return __round_to_float(&n);
}

static binary32 from_hexadecimal(const struct decimal *d, int exponent) {
    struct number n = {0, exponent - 32, 0, d->count > 8 || d->inexact};
    for (int i = 0; i < 8; i++)
        n.significand = n.significand << 4 | (i < d->count ? d->digits[i] : 0);
    return __round_to_float(&n);
}

static binary32 scan_magnitude(struct source *source) {
    int first = __peek_char(source) | 32;
    if (first == 'n') {
        if (!accept_word(source, "nan")) return 0;
        if (accept_character(source, '(')) {
            while (__accept_digit(source, 36) >= 0 || accept_character(source, '_')) {}
            if (accept_character(source, ')')) source->matched = source->position;
        }
        return QUIET_NAN;
    }
    if (first == 'i') {
        if (!accept_word(source, "inf")) return 0;
        accept_word(source, "inity");
        return INFINITE;
    }

    struct decimal d;
    int has_leading_zero = __accept_digit(source, 1) == 0;
    if (has_leading_zero) source->matched = source->position;
    int is_hexadecimal = has_leading_zero && __accept_letter(source, 'x');
    if (!scan_digits(source, is_hexadecimal ? 16 : 10, &d, has_leading_zero && !is_hexadecimal))
        return 0;
    int exponent = is_hexadecimal ? scan_exponent(source, 'p', 4L * d.point)
                                  : scan_exponent(source, 'e', d.point);
    if (!d.count) return 0;
    binary32 x = is_hexadecimal ? from_hexadecimal(&d, exponent) : from_decimal(&d, exponent);
    if (!x || x == INFINITE) errno = ERANGE;
    return x;
}

binary32 __scan_float(struct source *source) {
    binary32 sign = __accept_sign(source) ? SIGN_BIT : 0;
    return sign | scan_magnitude(source);
}

float strtof(const char *text, char **end) {
    struct source source = {text, UNLIMITED};
    __skip_space(&source);
    binary32 x = __scan_float(&source);
    if (end) *end = (char *)text + source.matched;
    return source.matched ? from_bits(x) : 0;
}

double strtod(const char *text, char **end) {
    return strtof(text, end);
}

long double strtold(const char *text, char **end) {
    return strtof(text, end);
}

double atof(const char *text) {
    return strtof(text, NULL);
}
