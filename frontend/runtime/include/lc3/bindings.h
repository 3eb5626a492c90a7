/* Private to the library: the run-time state of nested functions and dynamic variables, which
   longjmp unwinds and co_resume swaps. */
#ifndef __LC3_BINDINGS_H
#define __LC3_BINDINGS_H

/* A record for an active call. There are five kinds, and the last two have more members:

     cell                  *cell       value
     a variable's cell     not null    a shallow binding: the previous contents of the cell
     a variable's cell     null        a deep binding: the address of the bound variable
     null                              the trampoline of a nested function, or null if there is none
     &__value_stack_key    null        see value_stacks.c
     &__table_key          null        see central_table.c */
struct binding {
    struct binding *previous;
    void **cell;
    void *value;
};

/* The most recent record of the running coroutine. */
extern struct binding *__bindings;

/* The length must match the number of display levels in the compiler. */
struct display {
    void *environments[16];
};

/* Linked only if the program uses a display or trampolines. */
__attribute__((weak)) extern struct display __display;
__attribute__((weak)) void __release_stub(void *stub);

/* A snapshot of the binding chain and the display. */
struct scope {
    struct binding *bindings;
    struct display display;
};

/* Exchanges a variable's current binding with the one in `record`, whose `cell` is not null. */
void __swap_binding(struct binding *record);

/* Frees the trampoline or the heap node of `record`, if it has one. Returns the record that
   `record` links to. */
struct binding *__release_binding(struct binding *record);

/* Removes every binding that is more recent than `mark`. */
void __unbind(struct binding *mark);

#endif
