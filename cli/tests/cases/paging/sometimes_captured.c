// A few activations store a local's address in a global, in two ways. Only those are pinned; if
// all were, these frames would fill memory.
// expect output: "500 500 500 500 499\n"
#include <stdio.h>

int *counter;

int descend(int depth) {
    if (depth == 0) return 0;
    int own[30], *outer = counter;
    own[depth % 30] = 0;
    if (depth % 1000 == 0) counter = &own[depth % 30];
    counter = depth % 1000 == 500 ? &own[depth % 30] : counter;
    int sum = descend(depth - 1) + 1;
    if (counter != outer) printf("%d ", own[depth % 30] + (depth == 500));
    ++*(counter = outer);
    return sum;
}

int main(void) {
    int first = 0;
    counter = &first;
    descend(2499);
    printf("%d\n", first - 1);
}
