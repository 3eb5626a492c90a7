/* gcc's built-ins for classifying and comparing floats. No comparison raises an exception. */
#include <lc3/builtins.h>
#include <math.h>

int __builtin_isnan(double x) { return isnan(x); }
int __builtin_isinf(double x) { return isinf(x); }
int __builtin_isfinite(double x) { return isfinite(x); }
int __builtin_isnormal(double x) { return isnormal(x); }
int __builtin_signbit(double x) { return signbit(x); }

int __builtin_isgreater(double a, double b) { return a > b; }
int __builtin_isgreaterequal(double a, double b) { return a >= b; }
int __builtin_isless(double a, double b) { return a < b; }
int __builtin_islessequal(double a, double b) { return a <= b; }
int __builtin_islessgreater(double a, double b) { return a < b || a > b; }
int __builtin_isunordered(double a, double b) { return isnan(a) || isnan(b); }
