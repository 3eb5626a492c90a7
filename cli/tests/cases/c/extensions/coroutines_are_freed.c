// Freeing a suspended coroutine releases its stack and its stubs.
// expect output: "1200 null\n"
#include <coroutine.h>
#include <stdio.h>

coroutine *root;
int call(int (*f)(void)) { return f(); }

int entry(int value) {
    int yield(void) { return co_resume(root, value); }
    return call(yield);
}

int main(void) {
    int total = 0;
    root = co_self();
    for (int i = 0; i < 1200; i++) {
        coroutine *c = co_create(entry, 200);
        total += co_resume(c, 1);
        co_free(c);
    }
    printf("%d %s\n", total, co_create(entry, 65535) ? "made" : "null");
}
