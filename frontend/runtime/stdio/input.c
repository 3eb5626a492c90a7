/* Unformatted input. At the end of input, GETC returns xFFFF once and then stops the run, so the
   end is recorded here and GETC is not called again. */
#include <lc3/runtime.h>
#include <stdio.h>

/* Holds two characters: scanf's lookahead, and one from the program's own ungetc. */
static int pushed_back[2];
static int pushed_count;

/* `ungetc` and `clearerr` clear the end-of-file indicator, but the input stays exhausted. */
enum { EXHAUSTED = 1, END_INDICATOR = 2 };
static int input_state;

int getchar(void) {
    if (pushed_count) return pushed_back[--pushed_count];
    int c = input_state ? EOF : read_key();
    if (c == EOF) input_state = EXHAUSTED | END_INDICATOR;
    return c;
}

int fgetc(FILE *stream) {
    return stream == stdin ? getchar() : EOF;
}

int getc(FILE *stream) {
    return fgetc(stream);
}

int ungetc(int c, FILE *stream) {
    if (c == EOF || stream != stdin || pushed_count == 2) return EOF;
    input_state &= ~END_INDICATOR;
    return pushed_back[pushed_count++] = c;
}

char *fgets(char *line, int size, FILE *stream) {
    char *next = line;
    if (size <= 0) return NULL;
    while (--size) {
        int c = fgetc(stream);
        if (c == EOF) {
            if (next == line) return NULL;
            break;
        }
        *next++ = c;
        if (c == '\n') break;
    }
    *next = '\0';
    return line;
}

char *gets(char *line) {
    char *next = line;
    int c;
    while ((c = getchar()) != EOF && c != '\n') *next++ = c;
    if (c == EOF && next == line) return NULL;
    *next = '\0';
    return line;
}

size_t fread(void *data, size_t size, size_t count, FILE *stream) {
    char *next = data;
    if (size == 0) return 0;
    for (size_t done = 0; done != count; done++) {
        for (size_t remaining = size; remaining; remaining--) {
            int c = fgetc(stream);
            if (c == EOF) return done;
            *next++ = c;
        }
    }
    return count;
}

int feof(FILE *stream) {
    return stream == stdin && input_state & END_INDICATOR;
}

int ferror(FILE *stream) {
    return 0;
}

void clearerr(FILE *stream) {
    if (stream == stdin) input_state &= ~END_INDICATOR;
}
