/* Trigonometric functions and their inverses. Argument reduction uses as many bits of 2/pi as the
   angle needs, so accuracy does not depend on its magnitude. */
#include <lc3/real.h>
#include <math.h>

#define PI_TIMES_2_TO(power) REAL(0xC90FDAA2, 2 + (power))

enum { WORDS = 8 };

/* Adds two numbers of WORDS words, most significant first, and drops the last carry. */
static void add_words(unsigned *sum, const unsigned *addend) {
    unsigned long column = 0;
    for (int i = WORDS - 1; i >= 0; i--) {
        column = (column >> 16) + sum[i] + addend[i];
        sum[i] = low_word(column);
    }
}

/* Replaces `*angle` with its offset from the nearest multiple of pi/2, and returns the low bits of
   k, where that multiple is k * pi/2. */
static int reduce_angle(real *angle) {
    /* 2/pi, with the binary point after the third word. */
    static const unsigned two_over_pi[] = {
        0, 0, 0, 0xA2F9, 0x836E, 0x4E44, 0x1529, 0xFC27, 0x57D1,
        0xF534, 0xDDC0, 0xDB62, 0x9599, 0x3C43, 0x9041, 0xFE51,
    };
    if (get_binary_exponent(*angle) < 0) return 0;

    /* Words before this window contribute only whole turns. In `turns` the binary point comes
       after the first word. */
    int power = angle->exponent + 8 + 32;
    const unsigned *window = two_over_pi + power / 16;
    unsigned turns[WORDS] = {0};
    long bits = angle->significand;
    for (int step = 24 + power % 16; step; step--) {
        add_words(turns, turns);
        if (bits < 0) add_words(turns, window);
        bits <<= 1;
    }

    int past_half = (int)turns[1] < 0, exponent = -32, i = 1;
    unsigned flip = -past_half;
    for (; i < WORDS - 4 && turns[i] == flip; i++) exponent -= 16;
    unsigned sign = flip & 0x8000;
    real high = __real_from_parts(sign, join_words(turns[i] ^ flip, turns[i + 1] ^ flip), exponent);
    real fraction = __real_add(high, __real_from_parts(sign, turns[i + 2] ^ flip, exponent - 16));
    int quarters = turns[0] + past_half;
    fraction.sign ^= angle->sign;
    if (angle->sign) quarters = -quarters;
    *angle = __real_multiply(fraction, PI_TIMES_2_TO(-1));
    return quarters;
}

/* Returns sin(angle + quarters * pi/2), for |angle| <= pi/4. */
static real compute_sine(real angle, int quarters) {
    static const unsigned long cosine_terms[] = {
        UNIT / 479001600, UNIT / 3628800, UNIT / 40320, UNIT / 720, UNIT / 24, UNIT / 2, UNIT, 0,
    };
    if (quarters & 1) {
        angle = __real_multiply(angle, angle);
        angle.sign = 0x8000;
        angle = __real_series(angle, cosine_terms);
    } else {
        angle = __sine_series(angle, 0x8000);
    }
    if (quarters & 2) angle.sign ^= 0x8000;
    return angle;
}

enum function { SINE, COSINE, TANGENT };

static double compute_trigonometric(double x, enum function function) {
    if (!isfinite(x)) return isnan(x) ? x : __raise_domain_error();
    real angle = __real_from_float(x);
    int quarters = reduce_angle(&angle);
    real result = compute_sine(angle, quarters + (function == COSINE));
    if (function == TANGENT) result = __real_divide(result, compute_sine(angle, quarters + 1));
    return __real_to_float(result);
}

double sin(double x) { return compute_trigonometric(x, SINE); }
double cos(double x) { return compute_trigonometric(x, COSINE); }
double tan(double x) { return compute_trigonometric(x, TANGENT); }

/* Returns the arctangent of `t`, for 0 <= t <= 1. Above tan(pi/8) it is computed relative to
   pi/4. */
static real compute_arctangent(real t) {
    if (__real_subtract(t, REAL(0xD413CCD0, -1)).sign) return __arctangent_series(t, 0x8000);
    t = __real_divide(__real_subtract(t, ONE), __real_add(t, ONE));
    return __real_add(PI_TIMES_2_TO(-2), __arctangent_series(t, 0x8000));
}

static double compute_angle(real y, real x) {
    unsigned below = y.sign, left = x.sign;
    real angle = y;
    angle.sign = y.sign = x.sign = 0;
    if (y.significand) {
        if (!__real_subtract(x, y).sign) angle = compute_arctangent(__real_divide(y, x));
        else angle = __real_subtract(PI_TIMES_2_TO(-1), compute_arctangent(__real_divide(x, y)));
    }
    if (left) angle = __real_subtract(PI_TIMES_2_TO(0), angle);
    angle.sign = below;
    return __real_to_float(angle);
}

double atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    if (isinf(x) || isinf(y)) {
        x = copysign(isinf(x), x);
        y = copysign(isinf(y), y);
    }
    return compute_angle(__real_from_float(y), __real_from_float(x));
}

double atan(double x) {
    return atan2(x, 1);
}

/* Returns sqrt(1 - side^2). */
static real compute_complement(real side) {
    return __real_sqrt(__real_multiply(__real_subtract(ONE, side), __real_add(ONE, side)));
}

double asin(double x) {
    if (!(fabs(x) <= 1)) return isnan(x) ? x : __raise_domain_error();
    return compute_angle(__real_from_float(x), compute_complement(__real_from_float(x)));
}

double acos(double x) {
    if (!(fabs(x) <= 1)) return isnan(x) ? x : __raise_domain_error();
    return compute_angle(compute_complement(__real_from_float(x)), __real_from_float(x));
}
