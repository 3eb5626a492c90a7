/* The functions with an `f` suffix. */
#define TYPE float
#define NAME(name) name##f
#include <lc3/variants.h>
