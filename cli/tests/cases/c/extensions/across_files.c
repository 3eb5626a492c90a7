// Modes and dynamic variables work between separately compiled files.
// given options: support/callee.c
// expect status: 23
#include <linkage.h>

extern dynamic int step;
void advance(by_value_result int position, by_name int times);

int main(void) {
    int position = 0, n = 1;
    { dynamic int step = 7; advance(position, n++); }
    advance(position, n);
    return position;
}
