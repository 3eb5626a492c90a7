/* Exit handlers, which run in reverse order of registration. */
#include <stdlib.h>

enum { MAX_HANDLERS = 32 };

static void (*handlers[MAX_HANDLERS])(void);
static int handler_count;

int atexit(void (*handler)(void)) {
    if (handler_count == MAX_HANDLERS) return -1;
    handlers[handler_count++] = handler;
    return 0;
}

void __run_exit_handlers(void) {
    while (handler_count) handlers[--handler_count]();
}
