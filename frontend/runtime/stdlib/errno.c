/* Error numbers and their messages. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

int errno;

char *strerror(int number) {
    switch (number) {
    case 0: return "Success";
    case ENOMEM: return "Out of memory";
    case EINVAL: return "Invalid argument";
    case EDOM: return "Argument out of domain";
    case ERANGE: return "Result out of range";
    case EILSEQ: return "Invalid character sequence";
    default: return "Unknown error";
    }
}

void perror(const char *prefix) {
    if (prefix && *prefix) {
        fputs(prefix, stderr);
        fputs(": ", stderr);
    }
    puts(strerror(errno));
}
