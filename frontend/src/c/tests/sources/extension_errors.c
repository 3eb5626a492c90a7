#include <linkage.h>

void bump(by_reference int x);
void bump(by_value_result int x) { x++; }

generic(T) T larger(T a, T b) { return a > b ? a : b; }
generic(T) T largest(T a, T b, T c) { return larger(larger(a, b), c); }

struct pair { int first, second; } pair;

int main(void) {
    dynamic int depth = 1;
    bump(3);
    larger(1, 2L);
    largest(pair, pair, pair);
}
