// The nearest activation of a parent is the wrong one after a call through a pointer or a thunk.
// Each nested function below must still reach the activation that it was created in.
// expect output: "10 10 21 21 32\n"
#include <linkage.h>
#include <stdio.h>

int evaluate(by_name int term) { return term; }

int outer(int id, int (*oldest)(void)) {
    int get_id(void) { return id; }
    int call_sibling(void) { return get_id(); }
    if (id == 13) return oldest();
    return outer(id + 1, oldest ? oldest : call_sibling);
}

int main(void) {
    int base = 20;
    int get_base(void) { return base; }
    int middle(int id, int (*oldest)(void)) {
        int get_id(void) { return id; }
        int inner(void) {
            int innermost(void) { return get_base() + get_id(); }
            return evaluate(innermost());
        }
        if (id == 4) return oldest();
        return middle(id + 1, oldest ? oldest : inner);
    }
    // The recursion is longer than the part of it that the search keeps on the chain.
    int descend(int depth) {
        int get_depth(void) { return depth; }
        int result = depth < 200 ? descend(depth + 1) : get_base();
        return result + (get_depth() == depth && depth % 17 == 0);
    }
    printf("%d %d ", outer(10, NULL), evaluate(outer(10, NULL)));
    printf("%d %d %d\n", middle(1, NULL), evaluate(middle(1, NULL)), descend(0));
}
