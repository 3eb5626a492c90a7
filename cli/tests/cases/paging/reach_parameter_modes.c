// By-reference and by-result parameters pass addresses, which are as bounded as pointers.
// expect output: "9000 9000\n"
#include <linkage.h>
#include <stdio.h>

void count(int n, by_result int total, by_reference int visits) {
    int below = -1, visits_below = 0;
    if (n) count(n - 1, below, visits_below);
    total = below + 1;
    visits += visits_below + (n > 0);
}

int main(void) {
    int total, visits = 0;
    count(9000, total, visits);
    printf("%d %d\n", total, visits);
}
