/* The example generator from the C standard, so that runs are reproducible. */
#include <lc3/runtime.h>
#include <stdlib.h>

static unsigned long state = 1;

int rand(void) {
    state = state * 1103515245 + 12345;
    return high_word(state) & RAND_MAX;
}

void srand(unsigned seed) {
    state = seed;
}
