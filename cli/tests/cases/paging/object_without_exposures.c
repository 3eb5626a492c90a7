// An object from release 0.1.0 does not record its casts, so every address that it sees is pinned.
// given options: --convention textbook --stack-words 300 support/bitwise_copy.o
// expect output: "1 1\n"
#include <stdio.h>

int increment(int depth), increment_own_local(void);
void copy_bits(int *pointer);

int increment_local(void) {
    int cell = 0;
    copy_bits(&cell);
    increment(400);
    return cell;
}

int main(void) { printf("%d %d\n", increment_local(), increment_own_local()); }
