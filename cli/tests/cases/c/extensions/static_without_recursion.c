// Without recursion or stubs, static activation records support every extension but coroutines.
// given options: --convention static
// expect output: "55 3 0\n"
#include <linkage.h>
#include <stdio.h>

dynamic int scale;

generic(T) void sum(by_result T total, by_name int index, by_name T term) {
    void add(void) { total += term * scale; }
    for (total = 0, index = 1; index <= 2; index++) add();
}

int main(void) {
    int i, total;
    { dynamic int scale = 11; sum(total, i, i * i); }
    printf("%d %d %d\n", total, i, scale);
}
