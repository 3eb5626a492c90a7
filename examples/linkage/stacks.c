// A stack of values for each name: under `--dynamic stacks`, a call pushes the names that it binds.
// In `show`, the stacks are u: 1, v: 1 2 3 and w: 0 3, and each use reads only the top.
// Compare `lc3 bench --schemes -O0 stacks.c`: the values move from the frames to the heap.
// expect output: "u=1 v=3 w=3\nu=1 v=1 w=0\n"
#include <linkage.h>
#include <stdio.h>

dynamic int u = 1, v = 1, w = 0;

void show(void) { printf("u=%d v=%d w=%d\n", u, v, w); }

void inner(void) {
    dynamic int v = 3, w = 3;
    show();
}

void outer(void) {
    dynamic int v = 2;
    inner();
}

int main(void) {
    outer();
    show();
}
