/* Private to the library: the intermediate type of math.h, which has 32 significant bits. */
#ifndef __LC3_REAL_H
#define __LC3_REAL_H

#include <lc3/binary32.h>

/* A finite number whose significand is zero or has its top bit set. Operations truncate, but the
   eight guard bits keep that error below the final rounding to a float. */
typedef struct number real;

/* A constant: `bits` as a binary fraction, times 2^power. */
#define REAL(bits, power) ((real){0, (power) - 32, (bits)})
#define ONE REAL(0x80000000, 1)

/* Returns the n for which 2^(n-1) <= |r| < 2^n, if `r` is not zero. */
#define get_binary_exponent(r) ((r).exponent + 32)

real __real_from_int(int n);
real __real_from_float(double x);
real __real_from_parts(unsigned sign, unsigned long significand, int exponent);

/* Rounds to a float, and sets errno if that overflows or underflows to zero. */
double __real_to_float(real r);

/* Sets errno and returns a NaN. */
double __raise_domain_error(void);

real __real_add(real a, real b);
real __real_subtract(real a, real b);
real __real_multiply(real a, real b);
real __real_divide(real a, real b);

/* Evaluates a power series in z, for |z| < 1 and a sum between 0 and 2. `coefficients` start at the
   highest power, are scaled by UNIT, and end with a zero. */
#define UNIT 0x80000000UL
real __real_series(real z, const unsigned long *coefficients);

/* Return x + x*z/3! + x*z^2/5! + ... and x + x*z/3 + x*z^2/5 + ..., for z = x*x or -x*x. */
real __sine_series(real x, unsigned sign_of_z);
real __arctangent_series(real x, unsigned sign_of_z);

real __real_sqrt(real r);
real __real_exp(real r);
real __real_log(real r);
real __real_log1p(real r);

#endif
