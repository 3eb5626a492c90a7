/* String length and copying. */
#include <stdlib.h>
#include <string.h>

size_t strlen(const char *text) {
    const char *end = text;
    while (*end) end++;
    return end - text;
}

size_t strnlen(const char *text, size_t limit) {
    const char *end = text;
    for (; limit && *end; limit--) end++;
    return end - text;
}

char *strcpy(char *to, const char *from) {
    for (char *out = to; (*out = *from); out++) from++;
    return to;
}

char *strncpy(char *to, const char *from, size_t count) {
    for (char *out = to; count; count--)
        if ((*out++ = *from)) from++;
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    char *out = to + strlen(to);
    for (; limit && *from; limit--) *out++ = *from++;
    *out = '\0';
    return to;
}

char *strndup(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);
    if (!copy) return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *strdup(const char *text) {
    return strndup(text, (size_t)-1);
}
