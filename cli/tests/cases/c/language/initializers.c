// Designators, omitted braces, strings and overriding behave the same for static and local objects.
// expect status: 0
#include <assert.h>
#include <stddef.h>
#include <string.h>

struct item {
    int id;
    char name[4];
    struct { long weight; int size[2]; };
    union { int whole; float real; } value;
};

#define ITEMS { \
    1, "ab", 70000, 2, 3, 4, \
    [2].size[1] = 5, {.real = 1.5}, \
    {6, {'c', [2] = 'd'}, .id = 7}, \
    [0].name = "e", [3].weight = -1, 8, \
}

static struct item fixed[] = ITEMS;
static int numbers[] = {[3] = 1, 2, [1] = 3};
static int *inside = &numbers[4] - 1, *literal = (int[]){4, 5};
static long apart = &fixed[3] - &fixed[1];
static char exact[3] = "abc", braced[] = {"hi"}, *middle = "text" + 2;
static size_t offset = (size_t) & ((struct item *)0)->size[1];

static void check(const struct item *items) {
    assert(items[0].id == 1 && !memcmp(items[0].name, "e\0\0", 4) && items[0].weight == 70000);
    assert(items[0].size[1] == 3 && items[0].value.whole == 4);
    assert(!items[1].id && !items[1].weight && !items[1].value.real);
    assert(items[2].size[0] == 0 && items[2].size[1] == 5 && items[2].value.real == 1.5);
    assert(items[3].id == 7 && !memcmp(items[3].name, "c\0d", 4));
    assert(items[3].weight == -1 && items[3].size[0] == 8);
}

static void soil_the_stack(void) {
    volatile int junk[80];
    for (int i = 0; i < 80; i++) junk[i] = -1;
}

static void check_locals(int n) {
    struct item local[] = ITEMS;
    check(local);
    int computed[9] = {n, [5] = n + 1};
    assert(computed[0] == 2 && !computed[4] && computed[5] == 3 && !computed[8]);
    struct item copies[] = {local[3], local[0]};
    assert(copies[0].id == 7 && copies[1].weight == 70000);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){i};
        assert(fresh[0] == i && fresh[1]++ == 0);
    }
}

int main(void) {
    check(fixed);
    soil_the_stack();
    check_locals(2);
    assert(sizeof fixed / sizeof *fixed == 4 && sizeof numbers == 5 * sizeof(int));
    assert(*inside == 1 && numbers[1] == 3 && literal[1] == 5);
    assert(exact[2] == 'c' && sizeof braced == 3 && *middle == 'x');
    assert(offset == offsetof(struct item, size[1]) && apart == 2);
    return 0;
}
