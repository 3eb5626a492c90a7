// C calls assembly, which calls C, which recurses deep enough to page and then writes to a local of
// the assembly's frame. Each side uses a variable of the other's.
// given options: --convention textbook --stack-words 3000 support/textbook.asm
// expect output: "3006 4 5\n"
#include <stdio.h>

int weigh(int n);
extern int primes[];
int calls;

int add_deep(int depth, int *local) {
    if (depth) return add_deep(depth - 1, local) + ++*local;
    return 0;
}

void visit(int n, int *local) {
    if (n) {
        add_deep(1000, local);
        *local += weigh(n - 1);
    }
}

int main(void) {
    int weight = weigh(3);
    printf("%d %d %d\n", weight, calls, primes[2]);
}
