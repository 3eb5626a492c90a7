// Finding a static link at run time: each call of `add` searches past every activation of `descend`.
// Compare `lc3 bench --schemes -O0 search.c`: the cost of the chain does not depend on the depth.
// expect output: "1275\n"
#include <stdio.h>

int sum_to(int limit) {
    int total = 0;
    void add(int term) { total += term; }
    void descend(int n) {
        add(n);
        if (n < limit) descend(n + 1);
    }
    descend(1);
    return total;
}

int main(void) { printf("%d\n", sum_to(50)); }
