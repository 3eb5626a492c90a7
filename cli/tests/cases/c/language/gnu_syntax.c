// Case ranges, `typeof` and alignment specifiers.
// expect output: "1 2 2 0 3 2\n"
// expect warnings: 0
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>

struct buffer { alignas(max_align_t) char data[2]; _Alignas(0) int _Alignas(alignof(long)) size; };

int classify(long c) {
    switch (c) {
    case -3 ... -1: return 1;
    case 'a' ... 'z': case 70000 ... 70001: return 2;
    default: return 0;
    }
}

int main(void) {
    typeof(1L) wide = 70001;
    printf("%d %d %d %d %zu %zu\n", classify(-3), classify('z'), classify(wide), classify(0),
           sizeof(struct buffer), sizeof(typeof(wide)));
}
