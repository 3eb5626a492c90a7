/* The gamma function. An argument n + t, with |t| <= 1/2, is reduced to 1 + t by the recurrence
   gamma(x + 1) = x * gamma(x). Large arguments use Stirling's series. */
#include <errno.h>
#include <lc3/real.h>
#include <math.h>

#define HALF REAL(0x80000000, 0)
#define LOG_SQRT_2_PI REAL(0xEB3F8E43, 0)
#define STIRLING_THRESHOLD 64

/* Returns 1 / gamma(1 + t) - 1 by its Taylor series, for |t| <= 1/2. */
static real compute_reciprocal_minus_one(real t) {
    /* The highest power is first, and the scale is UNIT. */
    static const long coefficients[] = {
        2433, -2685, -43239, 274986, -462228, -2502178, 15502563, -20663027, -90618945, 357638945,
        -90199972, -1408487434, 1239561202, 0,
    };
    real sum = __real_from_int(0);
    for (const long *next = coefficients; *next; next++) {
        real term = __real_from_parts(*next < 0 ? 0x8000 : 0, *next < 0 ? -*next : *next, -31);
        sum = __real_multiply(__real_add(sum, term), t);
    }
    return sum;
}

/* Returns the offset of `x` from the nearest integer. */
static real get_offset(double x) {
    return __real_from_float(x - rint(x));
}

/* Returns gamma(x) / gamma(1 + t), where t is the offset of `x`. */
static real compute_recurrence(double x) {
    real t = get_offset(x), product = ONE;
    int n = (int)rint(x);
    for (int k = n > 0 ? 1 : n; k < (n > 0 ? n : 1); k++)
        product = __real_multiply(product, __real_add(t, __real_from_int(k)));
    return n > 0 ? product : __real_divide(ONE, product);
}

static real compute_log_magnitude(real r) {
    r.sign = 0;
    return __real_log(r);
}

/* Returns ln(1 / gamma(1 + t)), for |t| <= 1/2. */
static real compute_log_reciprocal(real t) {
    return __real_log1p(compute_reciprocal_minus_one(t));
}

/* Returns ln |gamma(x)|, for a finite `x` that is not a pole. */
static real compute_log_gamma(double x) {
    real t = get_offset(x), a = __real_from_float(fabs(x));
    if (fabs(x) < STIRLING_THRESHOLD) {
        return __real_subtract(compute_log_magnitude(compute_recurrence(x)),
                               compute_log_reciprocal(t));
    }
    real sum = __real_subtract(__real_multiply(__real_subtract(a, HALF), __real_log(a)), a);
    real correction = __real_divide(ONE, __real_multiply(__real_from_int(12), a));
    sum = __real_add(sum, __real_add(LOG_SQRT_2_PI, correction));
    if (x > 0) return sum;
    /* |gamma(-a)| = gamma(1 + t) * gamma(1 - t) / (|t| * a * gamma(a)) */
    sum = __real_add(sum, compute_log_magnitude(__real_multiply(t, a)));
    sum = __real_add(sum, compute_log_reciprocal(t));
    t.sign ^= 0x8000;
    sum = __real_add(sum, compute_log_reciprocal(t));
    sum.sign ^= 0x8000;
    return sum;
}

double lgamma(double x) {
    if (!isfinite(x)) return fabs(x);
    if (x <= 0 && x == trunc(x)) {
        errno = ERANGE;
        return INFINITY;
    }
    return x == 1 || x == 2 ? 0 : __real_to_float(compute_log_gamma(x));
}

double tgamma(double x) {
    if (x < 0 && x == trunc(x)) return __raise_domain_error();
    if (!isfinite(x)) return x;
    if (x == 0) {
        errno = ERANGE;
        return copysign(INFINITY, x);
    }
    if (fabs(x) < STIRLING_THRESHOLD) {
        real reciprocal = __real_add(ONE, compute_reciprocal_minus_one(get_offset(x)));
        return __real_to_float(__real_divide(compute_recurrence(x), reciprocal));
    }
    errno = ERANGE;
    return x > 0 ? INFINITY : fmod(floor(x), 2) ? -0.0 : 0.0;
}
