/* Multibyte conversions in the "C" locale, where a wide character is one char of the same value. */
#include <stdlib.h>
#include <string.h>

int mbtowc(wchar_t *wide, const char *text, size_t limit) {
    if (!text) return 0;
    if (!limit) return -1;
    if (wide) *wide = *text;
    return *text != '\0';
}

int mblen(const char *text, size_t limit) {
    return mbtowc(NULL, text, limit);
}

int wctomb(char *text, wchar_t wide) {
    if (text) *text = wide;
    return text != NULL;
}

/* As in POSIX, a null `to` requests only the length. */
size_t wcstombs(char *to, const wchar_t *from, size_t capacity) {
    if (!to) return strlen((const char *)from);
    size_t length = strnlen((const char *)from, capacity);
    memcpy(to, from, length + (length < capacity));
    return length;
}

size_t mbstowcs(wchar_t *to, const char *from, size_t capacity) {
    return wcstombs((char *)to, (const wchar_t *)from, capacity);
}
