// An address that a callee stores through a parameter pins its frame when it can reach a deep call.
// given options: --stack-words 300
// expect output: "1 1 1 1 1 1 1 1 1 1 1 1 1\n"
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

int *captured, **captured_target;
jmp_buf context;
volatile int one = 1;

int increment(int depth, int *cell) { return depth ? increment(depth - 1, cell) * one : ++*cell; }
int increment_captured(int depth) {
    return depth ? increment_captured(depth - 1) * one : ++*captured;
}
int increment_target(int depth) {
    return depth ? increment_target(depth - 1) * one : ++**captured_target;
}

void set(int **target, int *cell) { *target = cell; }
void set_in_turn(int **target, int *cell) { set(target, cell); }
void set_either(int **target, int *cell) { *(one ? &captured : target) = cell; }
void set_second(int **first, int **second, int *cell) { *(one ? second : first) = cell; }
void set_through(int ***target, int *cell) { **target = cell; }
void set_and_capture(int **target, int **alias, int *cell) { *target = cell, captured = *alias; }
void set_shifted(int **target, int *cell) { *target = cell + 1000; }
void set_at(int **base, unsigned offset, int *cell) { base[offset] = cell; }
void set_cancelled(int **target, unsigned same, int *cell) {
    target[(unsigned)&captured - same] = cell;
}
void (*volatile setter)(int **, int *) = set;

int set_own(int **target) {
    int cell = 0;
    set(target, &cell);
    increment_target(400);
    return cell;
}

#define CASE(name, steps) \
    int name(void) { int cell = 0, *local, **target = &captured; steps; return cell; }

CASE(read_back, set(&local, &cell); increment(400, local))
CASE(in_a_global, set_in_turn(&captured, &cell); increment_captured(400))
CASE(in_either, set_either(&local, &cell); increment_captured(400))
CASE(in_the_second, set_second(&local, &captured, &cell); increment_captured(400))
CASE(through, set_through(&target, &cell); increment_captured(400))
CASE(by_an_alias, set_and_capture(&local, &local, &cell); increment_captured(400))
CASE(shifted, set_shifted(&local, &cell); increment(400, local - 1000))
CASE(from_null, set_at(NULL, (unsigned)&captured, &cell); increment_captured(400))
CASE(cancelled, set_cancelled(&local, (unsigned)&local, &cell); increment_captured(400))
CASE(through_a_pointer, setter(&captured, &cell); increment_captured(400))
CASE(by_strtol, strtol((char *)&cell, (char **)&captured, 10); increment_captured(400))

int by_longjmp(void) {
    int cell = 0, address = setjmp(context);
    if (!address) longjmp(context, (int)&cell);
    increment(400, (int *)address);
    return cell;
}

int main(void) {
    int *outer;
    printf("%d %d %d %d ", read_back(), in_a_global(), in_either(), in_the_second());
    printf("%d %d %d %d %d ", through(), by_an_alias(), shifted(), from_null(), cancelled());
    printf("%d %d %d %d\n", through_a_pointer(), by_strtol(), by_longjmp(),
           set_own(captured_target = &outer));
}
