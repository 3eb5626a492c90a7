/* Searching and splitting strings. */
#include <string.h>

char *strchr(const char *text, int c) {
    for (; *text != c; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c) {
    const char *last = NULL;
    do {
        if (*text == c) last = text;
    } while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *pattern) {
    for (;; text++) {
        const char *a = text, *b = pattern;
        for (; *b && *a == *b; b++) a++;
        if (!*b) return (char *)text;
        if (!*a) return NULL;
    }
}

size_t strspn(const char *text, const char *set) {
    const char *end = text;
    while (*end && strchr(set, *end)) end++;
    return end - text;
}

size_t strcspn(const char *text, const char *set) {
    const char *end = text;
    while (!strchr(set, *end)) end++;
    return end - text;
}

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += strspn(text, separators);
    *rest = text + strcspn(text, separators);
    if (**rest) *(*rest)++ = '\0';
    return *text ? text : NULL;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}
