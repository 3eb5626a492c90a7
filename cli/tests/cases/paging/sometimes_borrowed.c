// One call passes a local's address in a few activations, and the caller's pointer in all the
// others. Only those few are pinned; if all were, these frames would fill memory.
// expect output: "500 500 500 500 499\n"
#include <stdio.h>

int descend(int depth, int *counter) {
    if (depth == 0) return 0;
    int own[30];
    own[depth % 30] = 0;
    int *passed = depth % 500 ? counter : &own[depth % 30];
    int sum = descend(depth - 1, passed) + 1;
    if (passed != counter) printf("%d ", own[depth % 30] + (depth == 500));
    ++*counter;
    return sum;
}

int main(void) {
    int counter = 0;
    descend(2499, &counter);
    printf("%d\n", counter - 1);
}
