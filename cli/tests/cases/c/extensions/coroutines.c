// Coroutines pass control in a cycle, and each keeps its own bindings and nested frames.
// expect output: "a1:0 b2:0 main3:7 a4:11 b5:12 a13:11 main99:7 1 0\n"
#include <coroutine.h>
#include <linkage.h>
#include <stdio.h>

dynamic int mark;
coroutine *root, *a, *b;

int run(const char *name, int own, coroutine **next, int value) {
    void show(void) { printf("%s%d:%d ", name, value, mark); }
    void pass(coroutine *to, int sent) { value = co_resume(to, sent), show(); }
    show();
    dynamic int mark = own;
    pass(*next, value + 1);
    if (own == 12) return co_resume(a, value + 8);
    pass(b, value + 1);
    return co_resume(root, 99);
}

int main(void) {
    dynamic int mark = 7;
    root = co_self();
    int first = 11;
    int entry_a(int value) { return run("a", first, &b, value); }
    int entry_b(int value) { return run("b", first + 1, &root, value); }
    a = co_create(entry_a, 400), b = co_create(entry_b, 400);
    int value = co_resume(a, 1);
    printf("main%d:%d ", value, mark);
    value = co_resume(a, value + 1);
    printf("main%d:%d ", value, mark);
    co_resume(a, co_resume(root, 0));
    printf("%d %d\n", co_done(a), co_done(b));
    co_free(a), co_free(b);
}
