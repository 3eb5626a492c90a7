// parse_atom forwards its out-parameter to itself or through a table, any number of times for all
// that the compiler can tell. The first run leaves the innermost call by longjmp.
// expect output: "9002\n"
#include <setjmp.h>
#include <stdio.h>

static jmp_buf on_error;
static int remaining, should_fail;
static void parse_sum(int *result), parse_atom(int *result);
static void (*volatile parsers[])(int *) = {parse_sum, parse_atom};

static void parse_atom(int *result) {
    if (!remaining && should_fail) longjmp(on_error, 1);
    *result = 1;
    if (remaining--) remaining % 100 == 50 ? parse_atom(result) : parsers[0](result);
    ++*result;
}

static void parse_sum(int *result) {
    int left;
    parsers[1](&left);
    *result = left;
}

int main(void) {
    static int value;
    should_fail = 1;
    if (setjmp(on_error)) should_fail = 0;
    remaining = 9000;
    parse_sum(&value);
    printf("%d\n", value);
}
