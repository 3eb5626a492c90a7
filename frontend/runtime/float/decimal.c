/* Decimal doubling and halving, which suffice to convert between binary and decimal. Both are
   exact, and neither needs multiplication or division. */
#include <lc3/decimal.h>

void __decimal_trim(struct decimal *d) {
    if (d->count > DECIMAL_DIGITS) {
        d->count = DECIMAL_DIGITS;
        d->inexact |= d->digits[DECIMAL_DIGITS];
    }
    while (d->count && !d->digits[d->count - 1]) d->count--;
}

void __decimal_double(struct decimal *d) {
    if (!d->count) return;
    int adds_digit = d->digits[0] >= 5, carry = 0;
    int *in = d->digits + d->count, *out = in + adds_digit;
    for (int remaining = d->count; remaining; remaining--) {
        int digit = *--in * 2 + carry;
        carry = 0;
        if (digit - 10 >= 0) digit -= 10, carry = 1;
        *--out = digit;
    }
    if (adds_digit) {
        d->digits[0] = 1;
        d->count++;
        d->point++;
    }
    __decimal_trim(d);
}

void __decimal_halve(struct decimal *d) {
    static const int half[] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
    int *in = d->digits, *out = in, remaining = d->count, carry = 0;
    if (!remaining) return;
    if (*in == 1) {
        in++, remaining--, carry = 5;
        d->point--;
    }
    for (; remaining; remaining--) {
        int digit = *in++;
        *out++ = half[digit] + carry;
        carry = digit & 1 ? 5 : 0;
    }
    *out++ = carry;
    d->count = out - d->digits;
    __decimal_trim(d);
}
