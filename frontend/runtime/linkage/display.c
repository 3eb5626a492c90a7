/* The display: the environment of the most recent active call at each nesting level. */
#include <lc3/bindings.h>

struct display __display;
