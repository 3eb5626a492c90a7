#include <linkage.h>
#include <stdio.h>
dynamic int depth = 0;
int main(void) {
    int total = 0, index = 1, a = 1, b = 2, table[] = {5, 6, 7};
    void visit(by_reference int reference, by_value_result int copy, by_name int element, by_name int square) {
        void inner(void) {
            total++;
            index++;
            depth++;
        }
        inner();
    }
    dynamic int depth = 1;
    visit(a, b, table[index], index * index);
    total++;
    printf("%d %d %d %d %d %d\n", total, depth, a, b, table[1], index);
}
