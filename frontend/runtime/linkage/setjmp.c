/* The state that longjmp restores besides the stack: dynamic bindings, trampolines and the display.
   Their code is linked only if the program uses them. */
#include <lc3/bindings.h>
#include <setjmp.h>

__attribute__((weak)) extern struct binding *__bindings;
__attribute__((weak)) void __unbind(struct binding *mark);
_Noreturn void __longjmp(int *buffer, int value);

struct saved_context {
    int stack[8]; /* For __setjmp and __longjmp. */
    struct scope scope;
};

_Static_assert(sizeof(struct saved_context) == sizeof(jmp_buf), "jmp_buf holds all that is saved");

int *__save_scope(jmp_buf buffer) {
    struct scope *scope = &((struct saved_context *)buffer)->scope;
    if (&__bindings) scope->bindings = __bindings;
    if (&__display) scope->display = __display;
    return buffer;
}

void longjmp(jmp_buf buffer, int value) {
    struct scope *scope = &((struct saved_context *)buffer)->scope;
    if (&__bindings) __unbind(scope->bindings);
    if (&__display) __display = scope->display;
    __longjmp(buffer, value ? value : 1);
}
