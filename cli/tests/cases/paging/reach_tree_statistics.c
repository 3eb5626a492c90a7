// A recursion returns three results through pointers. It has a long spine, and calls that return at
// once on each side of every segment boundary.
// expect output: "19999 0 1008\n"
#include <stdio.h>

struct range { int min, max; };

static void measure(int height, int key, long *size, struct range *range) {
    *size = 1;
    *range = (struct range){key, key};
    for (int side = 0; height && side < 2; side++) {
        long child_size;
        struct range child;
        measure(side ? height - 1 : height > 1, (key * 5 + side) % 1009, &child_size, &child);
        *size += child_size;
        if (child.min < range->min) range->min = child.min;
        if (child.max > range->max) range->max = child.max;
    }
}

int main(void) {
    long size;
    struct range range;
    measure(5000, 7, &size, &range);
    printf("%ld %d %d\n", size, range.min, range.max);
}
