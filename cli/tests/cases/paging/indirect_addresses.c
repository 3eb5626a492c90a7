// A frame is pinned however an address in it reaches a deep call. One route is a nested function,
// which may use the display and have no static link.
// given options: --stack-words 300
// expect output: "1 1 1 1 1 1 1 1 1 1 1 1\n"
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

struct wide { int *cell, padding[3]; };
int *captured;
volatile int one = 1;

int increment(int depth, int *cell) { return depth ? increment(depth - 1, cell) * one : ++*cell; }
int increment_captured(int depth) { return depth ? increment_captured(depth - 1) * one : ++*captured; }
int increment_wide(struct wide wide) { return increment(400, wide.cell) * one; }
void capture_through(int **pointer) { captured = *pointer; }
int three(int *cells) { return cells[0] + 3; }
int (*volatile offset_in)(int *) = three;

int minus_a_result(void) {
    int cells[5] = {0};
    increment(400, cells + 4 - offset_in(cells));
    return cells[1];
}

int inside_a_structure(void) {
    int cell = 0;
    increment_wide((struct wide){&cell});
    return cell;
}

int through_a_pointer(void) {
    int cell = 0, *pointer = &cell;
    capture_through(&pointer);
    increment_captured(400);
    return cell;
}

int copied(void) {
    int cell = 0, *pointer = &cell;
    memcpy(&captured, &pointer, sizeof captured);
    increment_captured(400);
    return cell;
}

int by_a_nested_function(void) {
    int cell = 0;
    void capture(void) { captured = &cell; }
    capture();
    increment_captured(400);
    return cell;
}

int before_a_longjmp(void) {
    static jmp_buf context;
    int cell = 0;
    if (setjmp(context)) return increment_captured(400), cell;
    captured = &cell;
    longjmp(context, 1);
}

int minus_a_distance(void) {
    char text[] = "\0\0\0x";
    increment(400, (int *)text + 4 - ((char *)memchr(text, 'x', 4) - text));
    return text[1];
}

int increment_masked(unsigned masked) { return increment(400, (int *)(masked ^ -one)) * one; }
unsigned mask(int *cell) { return (unsigned)cell ^ -one; }

int masked(void) {
    int cell = 0;
    increment_masked((unsigned)&cell ^ -one);
    return cell;
}

int masked_by_a_callee(void) {
    int cell = 0;
    increment_masked(mask(&cell));
    return cell;
}

int multiplied(void) {
    int cell = 0;
    increment(400, (int *)((unsigned)&cell * one));
    return cell;
}

int divided(void) {
    int cells[4] = {0};
    increment(400, (int *)((unsigned)&cells[3] / 3 * 3));
    return cells[0] + cells[1] + cells[2] + cells[3];
}

int increment_doubled(unsigned doubled) { return increment(400, (int *)(doubled >> 1 | 0x8000)) * one; }

int doubled(void) {
    int cell = 0;
    increment_doubled((unsigned)(one ? &cell : captured) << 1);
    return cell;
}

int main(void) {
    printf("%d %d %d %d %d %d %d ", minus_a_result(), inside_a_structure(), through_a_pointer(),
           copied(), by_a_nested_function(), before_a_longjmp(), minus_a_distance());
    printf("%d %d %d %d %d\n", masked(), masked_by_a_callee(), multiplied(), divided(), doubled());
}
