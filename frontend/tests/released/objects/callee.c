#include <stdarg.h>
struct triple { int a, b, c; };
int calls;
struct triple scale(struct triple t, long n) { calls++; t.c *= n; return t; }
long sum(int count, ...) {
    va_list list;
    long total = 0;
    va_start(list, count);
    while (count--) total += va_arg(list, long);
    return total;
}
int apply(int (*f)(int), int n) { calls++; return f(n); }
