/* Program termination. __exit and __abort are assembly, and take their arguments in registers. */
#include <lc3/runtime.h>
#include <stdlib.h>

_Noreturn void __exit(int status);
_Noreturn void __abort(const char *message);

/* Linked only if atexit is. */
__attribute__((weak)) void __run_exit_handlers(void);

void exit(int status) {
    if (__run_exit_handlers) __run_exit_handlers();
    __exit(status);
}

void _Exit(int status) { __exit(status); }

void abort(void) { __abort(NULL); }

void __fail(const char *message) { __abort(message); }
