// Freeing a block twice stops the run before it corrupts the heap.
#include <stdlib.h>

int main(void) {
    void *block = malloc(4);
    free(block);
    free(block);
}

// expect stop: abort
// expect message: already free
