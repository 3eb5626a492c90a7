// given options: --stack-memory 200K --convention textbook
// expect output: "so far\n"
// expect stop: overflow
// expect message: stack overflow
// expect message: forever
#include <stdio.h>

int forever(int n) { return putchar(forever(n + 1)); }

int main(void) {
    puts("so far");
    return forever(0);
}
