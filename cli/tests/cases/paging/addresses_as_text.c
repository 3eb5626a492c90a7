// An address that is written as text and read back still pins its frame.
// given options: --stack-words 300
// expect output: "1 1 1 1 1 1 1 1 1 1\n"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char shared[20];
volatile int one = 1;

int increment(int depth, int *cell) { return depth ? increment(depth - 1, cell) * one : ++*cell; }

int increment_named(const char *text) {
    void *cell;
    sscanf(text, "%p", &cell);
    return increment(400, cell) * one;
}

void write_list(char *text, const char *format, va_list list) { vsprintf(text, format, list); }

void write(char *text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    write_list(text, format, list);
}

void write_all_but_one(const char *format, ...) {
    va_list list;
    va_start(list, format);
    va_arg(list, char *);
    vsprintf(shared, format + 2, list);
}

int (*volatile writer)(char *, const char *, ...) = sprintf;

#define CASE(name, steps) \
    int name(void) { int cell = 0; char text[20]; void *back; steps; return cell; }

CASE(scanned, sprintf(text, "%p", &cell); sscanf(text, "%p", &back); increment(400, back))
CASE(in_a_global, snprintf(shared, 20, "%p", &cell); increment_named(shared))
CASE(after_others, sprintf(shared, "%.0ld%.*s%p", 0L, 0, "", &cell); increment_named(shared))
CASE(in_decimal, sprintf(text, "%d", (int)&cell); increment(400, (int *)atoi(text)))
CASE(as_a_long, sprintf(text, "%lx", (unsigned long)(unsigned)&cell);
    increment(400, (int *)(unsigned)strtoul(text, NULL, 16)))
CASE(copied, sprintf(text, "%p", &cell); strcpy(shared, text); increment_named(shared))
CASE(by_a_wrapper, write(text, "%p", &cell); write(shared, "%s", text); increment_named(shared))
CASE(out_of_step, write_all_but_one("%s%p", "", &cell); increment_named(shared))
CASE(by_a_made_format, strcpy(text, "%p"); sprintf(shared, text, &cell); increment_named(shared))
CASE(through_a_pointer, writer(shared, "%p", &cell); increment_named(shared))

int main(void) {
    printf("%d %d %d %d %d ", scanned(), in_a_global(), after_others(), in_decimal(), as_a_long());
    printf("%d %d %d ", copied(), by_a_wrapper(), out_of_step());
    printf("%d %d\n", by_a_made_format(), through_a_pointer());
}
