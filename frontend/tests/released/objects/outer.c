#include <linkage.h>
#include <setjmp.h>
int printf(const char *, ...);
dynamic int depth = 1;
jmp_buf handler;
int repeat(by_name int index, by_name int term);
void update(by_result int a, by_value_result int b, by_reference int c);
void visit(void (*)(int));
int main(void) {
    int k, a, b = 2, c = 3, total = 0;
    void add(int n) { total += n * depth; if (n == 2) longjmp(handler, 1); }
    void run(void) { visit(add); }
    update(a, b, c);
    printf("%d %d %d %d\n", a, b, c, repeat(k, k * k));
    if (!setjmp(handler)) run();
    printf("%d %d\n", total, depth);
}
