// Floats print correctly rounded: ties round to even, and subnormals are exact.
#include <float.h>
#include <math.h>
#include <stdio.h>

int main(void) {
    printf("%f %f %f %f\n", 0.0f, -0.0f, 3.14159274f, 1e10f);
    printf("%.0f %.0f %.0f %.1f %.2f %.0f\n", 0.5f, 1.5f, 2.5f, 0.25f, 9.999f, 0.51f);
    printf("%.0f %.30f\n", FLT_MAX, 0.1f);
    printf("%e %.2E %.0e %#.0e %e\n", 123456.789f, 0.00099951f, 95.0f, 1.0f, 1e-45f);
    printf("%g %g %g %g %g %g %#g %.3G\n", 0.0f, 100000.0f, 1e6f, 0.0001f, 1e-5f, 999999.5f, 1.5f, 1e-10f);
    printf("[%8.2f] [%-8.2f] [%08.2f] [%+.1f] [% .1f]\n", 1.5f, 1.5f, -1.5f, 2.0f, 2.0f);
    printf("%f [%05f] %F %f\n", INFINITY, -INFINITY, INFINITY, NAN);
    printf("%a %A %.1a %a\n", 1.0f, 0.1f, 1.96875f, 0.0f);
}

// expect output: "0.000000 -0.000000 3.141593 10000000000.000000\n"
// expect output: "0 2 2 0.2 10.00 1\n"
// expect output: "340282346638528859811704183484516925440 0.100000001490116119384765625000\n"
// expect output: "1.234568e+05 1.00E-03 1e+02 1.e+00 1.401298e-45\n"
// expect output: "0 100000 1e+06 0.0001 1e-05 1e+06 1.50000 1E-10\n"
// expect output: "[    1.50] [1.50    ] [-0001.50] [+2.0] [ 2.0]\n"
// expect output: "inf [ -inf] INF nan\n"
// expect output: "0x1p+0 0X1.99999AP-4 0x2.0p+0 0x0p+0\n"
