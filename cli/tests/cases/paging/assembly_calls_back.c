// Assembly with large, mostly unwritten frames reaches the heap, then calls C, which must not run.
// given options: --convention register support/push.asm
// expect output: "intact\n"
// expect stop: overflow
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 20000 };
int *cells;

void push(int count, int words, void (*callback)(void));

void check_cells(void) {
    int sum = 0;
    for (int i = 0; i < WORDS; i++) sum += cells[i];
    puts(sum ? "overwritten" : "intact");
}

int main(void) {
    cells = calloc(WORDS, 1);
    push(10, 700, check_cells);
    push(55, 700, check_cells);
}
