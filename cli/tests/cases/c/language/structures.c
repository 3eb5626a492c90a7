// Structures of every size as arguments, results and operands.
// expect status: 0
#include <assert.h>
#include <stdarg.h>

struct none {};
struct one { int a; };
struct two { int a, b; };
struct many { int a, rest[3]; long last; };

static struct none nothing(struct none x) { return x; }
static struct one first(struct none gap, struct two x) { return (struct one){x.a}; }
static struct two swap(struct two x) { return (struct two){x.b, x.a}; }

static struct many shift(struct many x, int by) {
    x.a += by, x.rest[2] += by, x.last += by;
    return x;
}

static long total(int count, ...) {
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    long sum = 0;
    while (count--) sum += va_arg(list, struct many).last;
    sum += va_arg(list, struct two).b;
    sum += va_arg(again, struct many).a;
    va_end(list);
    return sum;
}

int main(void) {
    struct none empty;
    struct two pair = {1, 2};
    assert(first(nothing(empty), swap(pair)).a == 2 && (pair = swap(pair)).b == 1);
    pair = (struct two){pair.b, pair.a};
    assert(pair.a == 1 && pair.b == 2);

    struct many x = {1, {2, 3, 4}, 70000}, y, z;
    struct many (*through)(struct many, int) = shift;
    z = y = through(shift(x, 1), 10);
    assert(x.a == 1 && y.rest[2] == 15 && z.last == 70011 && shift(z, 1).rest[2] == 16);
    for (int i = 0; i < 2; i++) assert((i ? x : shift(y, 2)).a == (i ? 1 : 14));
    x = shift(x, x.a);
    assert(total(2, x, y, pair) == 70001 + 70011 + 2 + 2);
    return 0;
}
