#include <linkage.h>
#include <stdarg.h>
#define PAIR(a, ...) {a##1, #a, __VA_ARGS__}
#if defined PAIR && 2 > 1
typedef struct node { long key; char *name; unsigned low : 3, : 0; struct node *next; union { float f; int i[2]; }; } node;
#endif
enum colour { RED, BLUE = 4 };
static node table[] = {PAIR(1, 2), [2] = {.next = &table[1], .i[1] = BLUE}};
dynamic int level = 1;
generic(T) struct box { T item; struct box(T) *rest; };
generic(T) T first(struct box(T) *b) { return b->rest ? first(b->rest) : b->item; }
int old(a, b) int a; long b; { return a << b; }
int sum(int n, ...) { va_list list; va_start(list, n); n += va_arg(list, long); va_end(list); return n; }
node modes(by_name node a, by_result int b, by_value_result node c, by_reference float d) { b = a.low++; d /= c.f; return b ? a : c; }
int apply(int (*f)(int), int n, int grid[n][n]) { return f(grid[1][1]) + sizeof *grid; }
int main(void) {
    int n = 3, out, grid[n][n];
    struct box(long) b = {7};
    char text[] = "text";
    auto int odd(int);
    int even(int k) { dynamic int level = level + 1; return !k || odd(k - n); }
    int odd(int k) { int inner(void) { return grid[k][0] + level; } return k && even(inner()); }
    for (int i = 0; i < n; i++) {
        long row[i + 1];
        switch (text[i]) { case 't': continue; case RED: goto end; default: row[i] = -first(&b); }
        do n--; while (n > 1.5 && apply(even, n, grid));
    }
    table[0] = modes(table[n], out, table[1], (node){0}.f);
end:
    return (_Bool)modes((node){n}, out, *table, table->f).key + sum(1, 2L) + old(1, 2L);
}
