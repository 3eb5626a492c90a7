// Each frame's array is borrowed only by calls that return before the recursive call. If any of
// them pinned it, these frames would fill memory.
// expect output: "18000\n"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct view { char *start; int length; };
int last_length;

int order(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

int length(char *text) {
    char *end = text;
    while (*end) end++;
    return end - text;
}

int (*volatile measure)(char *) = length;

int first_of(const struct view *view) { return view->length ? *view->start : 0; }

int first_of_extra(int unused, ...) {
    va_list extra;
    va_start(extra, unused);
    return *va_arg(extra, char *);
}

int descend(int depth, int position) {
    if (depth == 0) return 0;
    char text[40];
    strcpy(text, "cab");
    qsort(text, 3, 1, order);
    last_length = measure(text);
    struct view view = {text, last_length};
    int both = first_of(&view) + first_of_extra(0, text) - 2 * 'a';
    return descend(depth - 1, strchr(text, 'c') - text) + both + position + 10 * (text[1] == 'b');
}

int main(void) { printf("%d\n", descend(1500, 2)); }
