// A pointer that has been moved outside its object still pins the frame, although a range test
// would miss it. Each pointer could also be `other`, so that it would normally be range-tested.
// given options: --stack-words 300
// expect output: "1 1 1 1 1 1 1 1\n"
#include <stdio.h>

volatile int one = 1, far = 1000;
int other, *captured;

int increment(int depth, int *base, int index) {
    return depth ? increment(depth - 1, base, index) * one : ++(base ? base : captured)[index];
}

int *subtract(int *pointer, int words) { return one ? pointer - words : &other; }
int get_distance(int *to, int *from) { return one ? to - from : 0; }

#define CASE(name, ...) int name(void) { int cell = 0; __VA_ARGS__; return cell; }

CASE(by_constant, increment(400, one ? &cell - 1000 : &other, 1000))
CASE(by_variable, increment(400, one ? &cell - far : &other, 1000))
CASE(after_merge, increment(400, (one ? &cell : &other) + far, -1000))
CASE(in_loop, int *pointer = one ? &cell : &other; for (int i = far; i; i--) pointer--;
     increment(400, pointer, 1000))
CASE(by_callee, increment(400, subtract(&cell, 1000), 1000))
CASE(in_global, captured = one ? &cell - far : &other; increment(400, NULL, 1000))
CASE(by_distance, increment(400, &other, &cell - &other))
CASE(by_distance_in_callee, increment(400, &other, get_distance(&cell, &other)))

int main(void) {
    printf("%d %d %d %d ", by_constant(), by_variable(), after_merge(), in_loop());
    printf("%d %d %d %d\n", by_callee(), in_global(), by_distance(), by_distance_in_callee());
}
