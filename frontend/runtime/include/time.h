/* The LC-3 has no clock, so time and clock return -1, as C specifies for that case. */
#ifndef __TIME_H
#define __TIME_H

#include <stddef.h>

typedef long time_t;
typedef long clock_t;

#define CLOCKS_PER_SEC 1000L

time_t time(time_t *);
clock_t clock(void);
double difftime(time_t, time_t);

#endif
