// Coroutines: the solver of the Towers of Hanoi hands out each move from inside its recursion.
// expect output: "AC AB CB AC BA BC AC \n"
#include <coroutine.h>
#include <stdio.h>

coroutine *player;

void move(int discs, int from, int to, int spare) {
    if (discs == 0) return;
    move(discs - 1, from, spare, to);
    co_resume(player, 3 * from + to);
    move(discs - 1, spare, to, from);
}

int solve(int discs) {
    move(discs, 0, 2, 1);
    return 0;
}

int main(void) {
    player = co_self();
    coroutine *solver = co_create(solve, 200);
    for (int step = co_resume(solver, 3); !co_done(solver); step = co_resume(solver, 0))
        printf("%c%c ", 'A' + step / 3, 'A' + step % 3);
    putchar('\n');
    co_free(solver);
}
