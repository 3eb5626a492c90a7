// Exit handlers run in reverse order of registration, and do not change the status.
// expect output: "main\nlast\nmiddle\nfirst\n"
// expect status: 3
#include <stdio.h>
#include <stdlib.h>

void first(void) { puts("first"); }
void middle(void) { puts("middle"); }
void last(void) { puts("last"); }

int main(void) {
    atexit(first), atexit(middle), atexit(last);
    puts("main");
    return 3;
}
