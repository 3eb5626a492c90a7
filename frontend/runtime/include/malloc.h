/* The pre-standard header for malloc. */
#include <stdlib.h>
