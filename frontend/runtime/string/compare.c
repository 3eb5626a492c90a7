/* String comparison. The difference of two 16-bit characters may overflow, so it is not
   returned. */
#include <ctype.h>
#include <string.h>

static int compare_chars(unsigned a, unsigned b) {
    return a == b ? 0 : a < b ? -1 : 1;
}

int strcmp(const char *a, const char *b) {
    for (; *a == *b; a++, b++)
        if (!*a) return 0;
    return compare_chars(*a, *b);
}

int strncmp(const char *a, const char *b, size_t limit) {
    for (; limit; limit--, a++, b++)
        if (*a != *b || !*a) return compare_chars(*a, *b);
    return 0;
}

int strcoll(const char *a, const char *b) {
    return strcmp(a, b);
}

/* In the C locale, the transformation is a copy. */
size_t strxfrm(char *key, const char *text, size_t size) {
    size_t length = strlen(text);
    if (length < size) strcpy(key, text);
    return length;
}

int strncasecmp(const char *a, const char *b, size_t limit) {
    for (; limit; limit--, a++, b++) {
        int left = tolower(*a), right = tolower(*b);
        if (left != right || !left) return compare_chars(left, right);
    }
    return 0;
}

int strcasecmp(const char *a, const char *b) {
    return strncasecmp(a, b, (size_t)-1);
}
