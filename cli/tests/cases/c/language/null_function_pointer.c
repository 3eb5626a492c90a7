// Zero words are no-ops, so an unchecked null call would reach the start-up code and loop forever.
// expect output: "once\n"
// expect stop: abort
// expect message: null or damaged function pointer
#include <stdio.h>

void (*volatile handler)(void);

int main(void) {
    puts("once");
    handler();
}
