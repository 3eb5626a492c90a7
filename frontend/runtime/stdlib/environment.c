/* There are no environment variables and no command processor, and the only locale is "C". */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

char *getenv(const char *name) {
    return NULL;
}

int system(const char *command) {
    return command ? -1 : 0;
}

char *setlocale(int category, const char *locale) {
    return !locale || !*locale || !strcmp(locale, "C") ? "C" : NULL;
}
