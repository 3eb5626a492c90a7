// Each point is read and written by the next three frames, which span several segments of the
// small stack.
// given options: --stack-words 200
// expect output: "222\n"
#include <stdio.h>

struct point { unsigned x, y, history[20]; };
static volatile unsigned one = 1;

static unsigned pad(int count) { return count ? pad(count - 1) * one + 1 : 0; }

static unsigned walk(int depth, struct point *a, struct point *b, struct point *c) {
    if (!depth) return pad(300) + a->x + b->x + c->x & 0x7FFF;
    struct point here = {a->y + c->x & 0xFF, b->x + depth & 0xFF};
    unsigned below = walk(depth - 1, &here, a, b);
    c->y ^= below;
    return below + here.y & 0x7FFF;
}

int main(void) {
    struct point a = {1, 2}, b = {3, 4}, c = {5, 6};
    printf("%u\n", walk(3000, &a, &b, &c));
}
