// The main stack is paged while it resumes a coroutine from every depth.
// expect output: "20000\n"
#include <coroutine.h>
#include <stdio.h>

coroutine *root, *counter;

int count(int unused) {
    for (int n = 1;; n++) co_resume(root, n);
}

int descend(int depth) {
    int below = depth > 1 ? descend(depth - 1) : 0;
    return co_resume(counter, 0) == below + 1 ? below + 1 : -1;
}

int main(void) {
    root = co_self();
    counter = co_create(count, 50);
    printf("%d\n", descend(20000));
}
