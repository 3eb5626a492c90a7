// Each function exposes the address of a local in a different way. The number is then copied one
// bit at a time, so no data flow connects it to the pointer that the deep call uses.
// given options: --stack-words 300
// expect output: "111111111111111\n"
#include <linkage.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

union pun { int *pointer; unsigned number; unsigned char bytes[1]; };
struct holder { int count; union { int *pointer; unsigned number; }; };
struct node { int *pointer; };
volatile int one = 1;
unsigned copy;

int increment(int depth) { return depth ? increment(depth - 1) * one : ++*(int *)copy; }

void copy_bits(unsigned number) {
    copy = 0;
    for (unsigned bit = 1; bit; bit += bit)
        if (number & bit) copy += bit;
}

unsigned cast(int *pointer) { return (unsigned)pointer; }
unsigned cast_member(struct node *node) { return (unsigned)node->pointer; }
unsigned cast_by_name(by_name int *pointer) { return (unsigned)pointer; }
unsigned read_byte(const void *object) { return *(const unsigned char *)object; }
unsigned (*volatile indirect_cast)(int *) = cast;

unsigned read_variadic(int unused, ...) {
    va_list list;
    va_start(list, unused);
    return va_arg(list, unsigned);
}

#define CASE(name, ...) \
    int name(void) { int cell = 0, *pointer = &cell; __VA_ARGS__; increment(400); return cell; }

CASE(by_cast, copy_bits((unsigned)&cell))
CASE(by_long_cast, copy_bits((unsigned long)pointer))
CASE(by_callee, copy_bits(cast(&cell)))
CASE(by_indirect_callee, copy_bits(indirect_cast(&cell)))
CASE(by_member, copy_bits(cast_member(&(struct node){&cell})))
CASE(by_thunk, copy_bits(cast_by_name(&cell)))
CASE(by_nested_function, unsigned get(void) { return (unsigned)&cell; } copy_bits(get()))
CASE(by_union, union pun pun = {&cell}; copy_bits(pun.number))
CASE(by_union_array, union pun pun; unsigned char *bytes = pun.bytes; pun.pointer = &cell;
     copy_bits(*bytes))
CASE(by_anonymous_union, struct holder holder = {0, {&cell}}; copy_bits(holder.number))
CASE(by_bytes, copy_bits(read_byte(&pointer)))
CASE(by_memcpy, unsigned number; memcpy(&number, &pointer, 1); copy_bits(number))
CASE(by_buffer, unsigned char buffer[1]; ((struct node *)buffer)->pointer = &cell;
     copy_bits(buffer[0]))
CASE(by_va_arg, copy_bits(read_variadic(0, &cell)))

int in_variable_length_array(void) {
    int cells[one];
    cells[0] = 0;
    copy_bits((unsigned)cells);
    increment(400);
    return cells[0];
}

int (*const cases[])(void) = {
    by_cast, by_long_cast, by_callee, by_indirect_callee, by_member, by_thunk, by_nested_function,
    by_union, by_union_array, by_anonymous_union, by_bytes, by_memcpy, by_buffer, by_va_arg,
    in_variable_length_array,
};

int main(void) {
    for (int i = 0; i < sizeof cases / sizeof *cases; i++) printf("%d", cases[i]());
    printf("\n");
}
