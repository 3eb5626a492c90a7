/* The types of POSIX that apply without an operating system. */
#ifndef __SYS_TYPES_H
#define __SYS_TYPES_H

#include <time.h>

typedef int ssize_t;

#endif
