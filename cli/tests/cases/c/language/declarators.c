// Declarators, typedef names that are shadowed and reused, tags in scopes, and pointer arithmetic.
// expect status: 0
#include <assert.h>

typedef int row[3], T;
typedef long operation(long);

static operation negate;
static long negate(long x) { return -x; }
static operation *pick(void) { return negate; }
static long (*(*table[2])(void))(long) = {0, pick};
static row *second(row grid[static 2]) { return grid + 1; }
static int apply(long(long), T T);
static int apply(long f(long), T T) { return f(T); }

struct tag { int outer; };
extern int later[];
int tentative, tentative;

int main(void) {
    assert((**table[1]())(5) == -5 && apply(&negate, 2) == -2);

    row grid[2] = {{1, 2, 3}, {4, 5, 6}};
    assert((*second(grid))[1] == 5 && 2[1[grid]] == 6 && second(grid) - grid == 1);
    struct three { long a; int b; } items[4], *p = &items[3];
    assert(p - items == 3 && items - p == -3 && (p -= 2L) == items + 1 && p++ < items + 2);

    {
        struct tag;
        struct user { struct tag *inner; } user;
        struct tag { long inner; } value = {7};
        user.inner = &value;
        enum { T = 4, U };
        assert(user.inner->inner == 7 && T * U == 20);
    }
    T T = sizeof(T);
    assert(T == sizeof(struct tag) && later[1] == 9 && tentative == 0 && __func__[3] == 'n');
    return 0;
}

int later[] = {8, 9};
