// One frame passes a local's address to the calls below it. That frame is placed at every depth
// around the ends of the first two segments, and the recursion continues well past it.
// given options: --stack-words 300
// expect output: "0 wrong\n"
#include <stdio.h>

enum { DEPTH = 250 };
int pin_at;

int descend(int depth, int *counter);

int pass_local(int depth) {
    int counter[3] = {-1, 0, -2};
    int sum = descend(depth + 1, &counter[1]);
    return counter[0] == -1 && counter[1] == DEPTH - depth - 1 && counter[2] == -2 ? sum : 0;
}

int descend(int depth, int *counter) {
    if (depth == DEPTH) return 0;
    int below = depth == pin_at ? pass_local(depth) : descend(depth + 1, counter);
    ++*counter;
    return below + depth;
}

int main(void) {
    int wrong = 0;
    for (pin_at = 0; pin_at < 120; pin_at++) {
        int counter = 0;
        wrong += descend(0, &counter) != DEPTH / 2 * (DEPTH - 1) || counter != pin_at + 1;
    }
    printf("%d wrong\n", wrong);
}
