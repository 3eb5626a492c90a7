// given options: support/callee.c
// expect error: but is defined as `void advance(by_value_result int, by_name int)`
#include <linkage.h>

void advance(by_reference int position, by_name int times);

int main(void) {
    int position = 0;
    advance(position, 1);
}
