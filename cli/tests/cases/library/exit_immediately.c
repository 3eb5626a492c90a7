// _Exit runs no handlers.
// expect output: "main\n"
// expect status: 3
#include <stdio.h>
#include <stdlib.h>

void handler(void) { puts("handler"); }

int main(void) {
    atexit(handler);
    puts("main");
    _Exit(3);
}
