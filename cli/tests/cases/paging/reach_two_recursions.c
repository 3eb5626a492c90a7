// The innermost frame of one recursion passes its caller's address all the way down another, whose
// own pins must not count as levels of the first.
// given options: --stack-words 300
// expect output: "501 500\n"
#include <stdio.h>

static void inner(int depth, int *counter, int *height) {
    int below = -1;
    if (depth) inner(depth - 1, counter, &below);
    ++*counter;
    *height = below + 1;
}

static int height;

static void outer(int depth, int *counter) {
    int local = 0;
    if (depth) outer(depth - 1, &local);
    else inner(500, counter, &height);
    *counter += local;
}

int main(void) {
    int counter = 0;
    outer(100, &counter);
    printf("%d %d\n", counter, height);
}
