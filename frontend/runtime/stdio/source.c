/* Scanning with one character of lookahead, from a string or the keyboard. */
#include <ctype.h>
#include <lc3/runtime.h>
#include <lc3/scan.h>
#include <stdio.h>

int __peek_char(struct source *source) {
    if (!source->remaining) return EOF;
    if (!source->text) return ungetc(getchar(), stdin);
    int c = source->text[source->position];
    return c ? c : EOF;
}

void __consume_char(struct source *source) {
    if (!source->text) getchar();
    source->remaining--;
    source->position++;
}

int __accept_letter(struct source *source, int letter) {
    if ((__peek_char(source) | 32) != letter) return 0;
    __consume_char(source);
    return 1;
}

int __accept_sign(struct source *source) {
    int c = __peek_char(source);
    if (c == '-' || c == '+') __consume_char(source);
    return c == '-';
}

int __accept_digit(struct source *source, int base) {
    int c = __peek_char(source);
    int digit = isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : base;
    if (digit >= base) return -1;
    __consume_char(source);
    return digit;
}

void __skip_space(struct source *source) {
    while (isspace(__peek_char(source))) __consume_char(source);
}

void __scan_integer(struct source *source, int base, struct integer *result) {
    result->magnitude = result->overflowed = 0;
    result->negative = __accept_sign(source);
    if ((base == 0 || base == 16) && __accept_digit(source, 1) == 0) {
        source->matched = source->position;
        if (__accept_letter(source, 'x')) base = 16;
        else if (base == 0) base = 8;
    }
    if (base == 0) base = 10;
    for (int digit; (digit = __accept_digit(source, base)) >= 0;) {
        unsigned long low = (unsigned long)low_word(result->magnitude) * base + digit;
        unsigned long high = high_word(low);
        if (high_word(result->magnitude)) high += (result->magnitude >> 16) * base;
        if (high_word(high)) result->overflowed = 1;
        result->magnitude = join_words(high, low);
        source->matched = source->position;
    }
}
