/* Unformatted output. It is unbuffered, so no text is lost when a program stops. */
#include <lc3/runtime.h>
#include <stdio.h>

int putchar(int c) {
    write_character(c);
    return c;
}

int puts(const char *text) {
    write_string(text);
    write_character('\n');
    return 0;
}

int fputc(int c, FILE *stream) {
    return stream == stdin ? EOF : putchar(c);
}

int putc(int c, FILE *stream) {
    return fputc(c, stream);
}

int fputs(const char *text, FILE *stream) {
    if (stream == stdin) return EOF;
    write_string(text);
    return 0;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    const char *next = data;
    if (stream == stdin || size == 0) return 0;
    for (size_t remaining = size * count; remaining; remaining--) write_character(*next++);
    return count;
}

int fflush(FILE *stream) {
    return 0;
}

void setbuf(FILE *stream, char *buffer) {}

int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    return 0;
}
