// The functions of math.h that C99 added. The expected output is glibc's.
#include <errno.h>
#include <math.h>
#include <stdio.h>

void show(const char *name, double (*function)(double)) {
    static const float arguments[] = {-2.5, -1, -0.75, -0.0, 1e-10, 0.125, 1, 2, 5, -INFINITY};
    printf("%s", name);
    for (int i = 0; i < 10; i++) {
        float result = function(arguments[i]);
        isnan(result) ? printf(" nan") : printf(" %.5g", result);
    }
    putchar('\n');
}

int main(void) {
    show("log1p", log1p), show("expm1", expm1), show("logb", logb);
    show("asinh", asinh), show("acosh", acosh), show("atanh", atanh);
    show("erf", erf), show("erfc", erfc), show("lgamma", lgamma), show("tgamma", tgamma);
    printf("%.5g %.5g %.0f\n", lgammaf(1000), lgammaf(-100.25), tgammaf(11));
    int quotient;
    printf("%g ", remquof(-7, 2, &quotient));
    printf("%d %g %g %d %g\n", quotient, scalbnf(3, 4), scalblnf(1, -99999), ilogbf(48), M_1_PI);
    printf("%Lg %d%d%d%d%d\n", sqrtl(2), isgreater(2.0, 1.0), isless(nanf(""), 1.0),
           islessgreater(1.0, 1.0), islessequal(1.0, 1.0), isunordered(1.0, NAN));
    errno = 0, tgamma(-1), printf("%d ", errno == EDOM);
    errno = 0, log1p(-1), printf("%d\n", errno == ERANGE);
}

// expect output: "log1p nan -inf -1.3863 -0 1e-10 0.11778 0.69315 1.0986 1.7918 nan\n"
// expect output: "expm1 -0.91791 -0.63212 -0.52763 -0 1e-10 0.13315 1.7183 6.3891 147.41 -1\n"
// expect output: "logb 1 0 -1 -inf -34 -3 0 1 2 inf\n"
// expect output: "asinh -1.6472 -0.88137 -0.69315 -0 1e-10 0.12468 0.88137 1.4436 2.3124 -inf\n"
// expect output: "acosh nan nan nan nan nan nan 0 1.317 2.2924 nan\n"
// expect output: "atanh nan -inf -0.97296 -0 1e-10 0.12566 inf nan nan nan\n"
// expect output: "erf -0.99959 -0.8427 -0.71116 -0 1.1284e-10 0.14032 0.8427 0.99532 1 -1\n"
// expect output: "erfc 1.9996 1.8427 1.7112 1 1 0.85968 0.1573 0.0046777 1.5375e-12 2\n"
// expect output: "lgamma -0.056244 inf 1.5757 inf 23.026 2.0194 0 0 3.1781 inf\n"
// expect output: "tgamma -0.94531 nan -4.8341 -inf 1e+10 7.5339 1 1 24 nan\n"
// expect output: "5905.2 -363.4 3628800\n"
// expect output: "1 -4 48 0 5 0.31831\n"
// expect output: "1.41421 10011\n"
// expect output: "1 1\n"
// expect warnings: 0
