// Nested functions access the correct activation on every call path.
// expect status: 0
#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

static int call(int (*f)(int), int x) { return f(x); }

// Each level passes a pointer to the next, so the frames that it accesses are not the most recent.
static int layers(int depth, int (*outer)(int)) {
    int base = 10 * depth;
    int middle(int x) {
        int inner(int y) { return base + x + y + (outer ? outer(0) : 0); }
        int sibling(int y) { return inner(y) + base; }
        return (depth < 3 ? layers(depth + 1, inner) : call(sibling, 1)) + inner(0);
    }
    return middle(depth) + base;
}

static int parity(int n) {
    int steps = 0;
    auto int odd(int);
    int even(int k) { return steps++, k == 0 || odd(k - 1); }
    int odd(int k) { return steps++, k != 0 && call(even, k - 1); }
    int is_even = even(n);
    return is_even * 100 + steps;
}

static long shapes(int n, long wide) {
    struct point { int x, y, z; } origin = {1, 2, 3};
    int squares[n];
    struct point moved(int count, ...) {
        va_list list;
        va_start(list, count);
        struct point p = origin;
        while (count--) p.z += va_arg(list, int) + squares[count];
        va_end(list);
        wide += sizeof squares / sizeof *squares;
        return p;
    }
    for (int i = 0; i < n; i++) squares[i] = i * i;
    struct point (*pointer)(int, ...) = moved;
    int z = moved(2, 10, 20).z;
    z += pointer(1, 100).z;
    return wide + z;
}

int main(void) {
    assert(layers(1, NULL) == 267);
    assert(parity(6) == 107 && parity(5) == 6);
    assert(shapes(3, 70000) == 70143);

    int keys[] = {30, 10, 20}, order[] = {0, 1, 2};
    int by_key(const void *a, const void *b) { return keys[*(const int *)a] - keys[*(const int *)b]; }
    qsort(order, 3, sizeof *order, by_key);
    assert(order[0] == 1 && order[1] == 2 && order[2] == 0 && by_key == by_key);

    int total = 0;
    { int a = 1; void add(void) { total += a; } add(); }
    { int b = 2; void add(void) { total += b; } add(); }
    assert(total == 3);
    return 0;
}
