// The four parameter modes, on structures, through pointers, and forwarded between functions.
// expect status: 0
#include <assert.h>
#include <linkage.h>

struct triple { int a, b[2]; };
struct triple shared = {1, {2, 3}};

void in_order(by_result int first, by_value_result int second) { first = 1, second += 10; }

struct triple returns_the_old(by_result struct triple out) {
    out = (struct triple){7, {8, 9}};
    return shared;
}

void add(by_reference long x, long amount) { x += amount; }
void relay(by_value_result long x) { add(x, 70000); }
void relay_name(by_name long x) { relay(x), add(x, 1); }

int twice(by_name int x) { int first = x; return 10 * first + x; }
int forwards(by_name int x) { return twice(x) + 100 * twice(x + 1); }
int member(by_name struct triple t) { return twice(t.a) + t.b[1]; }
void set(by_name int x) { x = 5; }
void set_member(by_name struct triple t) { set(t.b[0]), set(t.a); }
int unless(int test, by_name int x) { return test ? 0 : x; }
long widened(by_name long x) { return x * 1000; }

int through_nested(by_name int x, by_result int out) {
    void work(void) { out = x + x; }
    work();
    return out;
}

int main(void) {
    int n = 5;
    in_order(n, n);
    assert(n == 15);
    assert(returns_the_old(shared).a == 1 && shared.b[1] == 9);

    long wide[2] = {0, 1};
    void (*pointer)(by_name long) = relay_name;
    n = 0;
    pointer(wide[n++]);
    assert(wide[0] == 70000 && wide[1] == 2 && n == 2);

    n = 1;
    assert(twice(n++) == 12 && forwards(2) == 3322);
    assert(member(shared) == 86 && member((struct triple){n, {0, 1}}) == 34);
    assert(member(returns_the_old(shared)) == 86);
    set_member(shared);
    assert(shared.a == 5 && shared.b[0] == 5);
    assert(unless(1, 1 / (n - 3)) == 0 && widened(n * 100) == 300000);

    int out;
    assert(through_nested(n, out) == 6 && out == 6);
    return 0;
}
