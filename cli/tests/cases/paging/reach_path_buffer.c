// Each frame formats a buffer from its caller's. A recursive helper reads the buffer at any depth,
// but cannot re-enter `visit`.
// expect output: "/e/d/c/b\n1919\n"
#include <stdio.h>
#include <string.h>

static int count_vowels(const char *text) {
    return *text ? count_vowels(text + 1) + (*text == 'a' || *text == 'e') : 0;
}

static int visit(int depth, const char *path) {
    char next[60];
    if (!depth) return puts(path), 0;
    size_t length = strlen(path);
    sprintf(next, "%s/%c", length > 6 ? path + 2 : path, 'a' + depth % 5);
    return visit(depth - 1, next) + count_vowels(path);
}

int main(void) { printf("%d\n", visit(1200, "/r")); }
