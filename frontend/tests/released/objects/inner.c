#include <linkage.h>
extern dynamic int depth;
generic(T) T twice(T x) { return x + x; }
int repeat(by_name int index, by_name int term) {
    int total = 0;
    for (index = 1; index <= 3; index++) total += term;
    return total;
}
void update(by_result int a, by_value_result int b, by_reference int c) { a = 7, b++, c = twice(c); }
void visit(void (*action)(int)) {
    dynamic int depth = depth + 9;
    void call(int n) { action(n); }
    call(1), call(2);
}
