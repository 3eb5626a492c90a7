// The links between the records of nested blocks pin no frame.
// given options: --blocks frames
// expect output: "20000 2\n"
#include <stdio.h>

unsigned last;
int *last_pointer;

unsigned descend(unsigned depth, int *pointer) {
    unsigned count = 0;
    for (int i = 0; i < 1; i++) {
        unsigned next = depth - 1;
        last = depth * 2, last_pointer = pointer;
        if (next) { unsigned below = descend(next, pointer); count = below; }
    }
    return count + 1;
}

int main(void) {
    int variable;
    unsigned count = descend(20000, &variable);
    printf("%u %u\n", count, last);
}
