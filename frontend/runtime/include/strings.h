/* The POSIX header for strcasecmp and strncasecmp. */
#include <string.h>
