/* The pre-standard header for memcpy and memset. */
#include <string.h>
