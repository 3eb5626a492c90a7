// A nested function that does not recurse pins nothing, so its parent can be paged out.
// expect output: "20000 20000\n"
#include <stdio.h>

unsigned descend(unsigned depth) {
    unsigned count = 0;
    void add(unsigned more) { for (unsigned i = 0; i < 2; i++) count += more * i; }
    if (depth == 0) return 0;
    add(1);
    add(descend(depth - 1));
    return count;
}

int main(void) {
    unsigned visits = 0;
    void visit(unsigned depth) {
        if (depth > 1) visit(depth - 1);
        visits++;
    }
    visit(20000);
    printf("%u %u\n", descend(20000), visits);
}
