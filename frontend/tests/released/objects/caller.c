struct triple { int a, b, c; };
struct triple scale(struct triple, long);
long sum(int, ...);
int apply(int (*)(int), int);
int printf(const char *, ...);
extern int calls;
static int twice(int n) { return n + n; }
int main(void) {
    struct triple t = scale((struct triple){1, 2, 3}, 5);
    printf("%d %ld %d", t.c, sum(2, 70000L, 1L), apply(twice, 21));
    printf(" %d\n", calls);
}
