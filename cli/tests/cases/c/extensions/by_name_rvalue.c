// expect stop: abort
// expect message: assignment to a by-name parameter whose argument, in main, is not a variable
// expect output: "read 3\n"
#include <linkage.h>
#include <stdio.h>

void bump(by_name int x) {
    printf("read %d\n", x);
    if (x < 10) x++;
}

int main(void) {
    int n = 2;
    bump(n + 1);
}
