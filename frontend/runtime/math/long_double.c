/* The functions with an `l` suffix. */
#define TYPE long double
#define NAME(name) name##l
#include <lc3/variants.h>
