/* There is no clock. These functions let srand(time(NULL)) compile, with reproducible results. */
#include <time.h>

time_t time(time_t *result) {
    if (result) *result = -1;
    return -1;
}

clock_t clock(void) {
    return -1;
}

double difftime(time_t end, time_t start) {
    return end - start;
}
