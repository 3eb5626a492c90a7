/* Private to the library: exact decimal numbers, for printing and parsing floats. */
#ifndef __LC3_DECIMAL_H
#define __LC3_DECIMAL_H

/* No float, and no midpoint between two floats, has more than 113 significant digits. */
#define DECIMAL_DIGITS 116

/* The number 0.d1d2d3... * 10^point. The first and last digits are not zero. */
struct decimal {
    int count;
    int point;
    int inexact;  /* non-zero digits were dropped after the last one */
    int digits[DECIMAL_DIGITS + 1];
};

void __decimal_double(struct decimal *d);
void __decimal_halve(struct decimal *d);

/* Drops trailing zeros, and digits beyond DECIMAL_DIGITS. */
void __decimal_trim(struct decimal *d);

#endif
