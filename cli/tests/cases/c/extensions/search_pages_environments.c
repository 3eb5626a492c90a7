// A nested function that has an environment can recurse without pinning it.
// expect output: "20001 20001\n"
#include <stdio.h>

int main(void) {
    int base = 0, calls = 0;
    int descend(int depth) {
        int own = 1;
        int get_sum(void) { return base + own; }
        calls += 1;
        return depth ? descend(depth - 1) + 1 : get_sum();
    }
    int result = descend(20000);
    printf("%d %d\n", result, calls);
}
