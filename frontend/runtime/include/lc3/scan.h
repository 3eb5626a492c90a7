/* Private to the library: the scanner that scanf shares with strtol and strtod. */
#ifndef __LC3_SCAN_H
#define __LC3_SCAN_H

/* The source of scanned text. */
struct source {
    const char *text;  /* null for the keyboard */
    unsigned remaining;     /* the number of characters that the field may still consume */
    unsigned position;
    unsigned matched;  /* the value of `position` at the end of the last complete number */
};

#define UNLIMITED 65535U

/* Returns the next character without consuming it, or EOF at the end of the input or field. */
int __peek_char(struct source *source);
void __consume_char(struct source *source);

/* Consumes the next character if it is the lower-case `letter` in either case, and returns whether
   it did. */
int __accept_letter(struct source *source, int letter);

/* Consumes an optional sign, and returns whether it was a minus. */
int __accept_sign(struct source *source);

/* Consumes a digit in `base` and returns its value, or returns -1. */
int __accept_digit(struct source *source, int base);

void __skip_space(struct source *source);

struct integer {
    unsigned long magnitude;
    int negative;
    int overflowed;
};

/* Reads an integer. If `base` is 0, the prefix determines the base, as in C source. */
void __scan_integer(struct source *source, int base, struct integer *result);

#endif
