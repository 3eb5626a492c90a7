/* The mem* functions. Sizes are in words. */
#include <string.h>

void *memcpy(void *to, const void *from, size_t count) {
    char *out = to;
    const char *in = from;
    for (; count; count--) *out++ = *in++;
    return to;
}

void *memmove(void *to, const void *from, size_t count) {
    if (to <= from) return memcpy(to, from, count);
    char *out = (char *)to + count;
    const char *in = (const char *)from + count;
    for (; count; count--) *--out = *--in;
    return to;
}

void *memset(void *to, int word, size_t count) {
    for (char *out = to; count; count--) *out++ = word;
    return to;
}

int memcmp(const void *left, const void *right, size_t count) {
    for (const unsigned char *a = left, *b = right; count; count--, a++, b++)
        if (*a != *b) return *a < *b ? -1 : 1;
    return 0;
}

void *memchr(const void *block, int word, size_t count) {
    for (const char *next = block; count; count--, next++)
        if (*next == word) return (void *)next;
    return NULL;
}
