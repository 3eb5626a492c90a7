// math.h, on exact cases, boundary values, and a large angle.
#include <math.h>
#include <stdio.h>

void show(float x) { printf("%.7g ", x); }

int main(void) {
    show(sqrtf(2)), show(sqrtf(144)), show(cbrtf(-27)), show(hypotf(3, 4)), putchar('\n');
    show(powf(10, 7)), show(powf(-2, -3)), show(powf(2, 0.5f)), show(powf(0, 0)), putchar('\n');
    show(expf(1)), show(expf(-80)), show(expf(100)), show(exp2f(10)), putchar('\n');
    show(logf(10)), show(log10f(1000)), show(log2f(0.125f)), show(logf(0)), putchar('\n');
    show(sinf(1)), show(cosf(3.14159274f)), show(sinf(3.14159274f)), show(tanf(-1)), show(sinf(1e30f)), putchar('\n');
    show(asinf(1)), show(acosf(-0.5f)), show(atanf(1)), show(atan2f(-1, -2)), putchar('\n');
    show(sinhf(0.001f)), show(coshf(2)), show(tanhf(50)), putchar('\n');
    show(floorf(-1.5f)), show(ceilf(-0.5f)), show(roundf(2.5f)), show(fmodf(-7.5f, 2)), putchar('\n');
    int exponent;
    show(frexpf(48, &exponent)), show(exponent), show(ldexpf(1, -149)), show(!!isnan(sqrtf(-1))), putchar('\n');
}

// expect output: "1.414214 12 -3 5 \n"
// expect output: "1e+07 -0.125 1.414214 1 \n"
// expect output: "2.718282 1.804851e-35 inf 1024 \n"
// expect output: "2.302585 3 -3 -inf \n"
// expect output: "0.841471 -1 -8.742278e-08 -1.557408 -0.7911634 \n"
// expect output: "1.570796 2.094395 0.7853982 -2.677945 \n"
// expect output: "0.001 3.762196 1 \n"
// expect output: "-2 -0 3 -1.5 \n"
// expect output: "0.75 6 1.401298e-45 1 \n"
