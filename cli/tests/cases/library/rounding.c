// expect output: "2 4 -2 -0 8388609 3 0 1.5 1.414214\n"
#include <math.h>
#include <stdio.h>

float (*root)(float) = sqrtf;

int main(void) {
    printf("%g %g %g %g %.0f ", rint(2.5), rint(3.5), nearbyint(-2.5), rintf(-0.25), rint(8388609));
    printf("%ld %g %g %f\n", lrint(2.75), fdim(1, 2), fdimf(2, 0.5), root(2));
}
