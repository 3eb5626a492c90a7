// Callees store each frame's addresses in its other variables, and print its strings.
// If any of that pinned it, these frames would fill memory.
// expect output: "3000\n"
#include <linkage.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stack { int *items, count; };
char line[20];

void init(struct stack *stack, int *items) { stack->items = items, stack->count = 0; }
void push(struct stack *stack, int item) { stack->items[stack->count++] = item; }
int top(struct stack *stack) { return stack->items[stack->count - 1]; }
void skip(char **cursor) { while (**cursor == ' ') ++*cursor; }
long twice(by_name long n) { return n + n; }

void log_message(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
}

int descend(int depth, long sum) {
    if (depth == 0) return sum == 4;
    int items[30], number;
    char text[8] = " 1", *cursor = text, *end, *rest;
    struct stack stack;
    init(&stack, items);
    push(&stack, 1);
    skip(&cursor);
    sum = strtol(cursor, &end, 10) + strtol(strtok_r(text, ",", &rest), NULL, 10);
    sprintf(line, "%d%s", 0, text);
    sscanf(text, "%d", &number);
    printf("%s", end);
    log_message("%.0d%s", 0, end);
    return descend(depth - 1, twice(sum - number) + top(&stack) + number) + (depth > 1);
}

int main(void) { printf("%d\n", descend(3000, 0)); }
