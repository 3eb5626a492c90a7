// rand returns the sequence of the C standard's example generator, and no clock is available.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    for (int i = 0; i < 3; i++) printf("%d ", rand());
    srand(-time(NULL));
    printf("%d\n", rand());
}

// expect output: "16838 5758 10113 16838\n"
