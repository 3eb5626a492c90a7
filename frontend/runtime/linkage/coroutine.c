/* Symmetric coroutines. Each is one heap block that holds a `struct __coroutine` and its stack.

   core/context.c switches the registers and the stack limit. This file gives each coroutine its own
   display and dynamic bindings. */
#include <coroutine.h>
#include <lc3/bindings.h>
#include <lc3/runtime.h>
#include <stdlib.h>

struct __coroutine {
    coroutine *next; /* The list of coroutines that have been created and not freed. */
    coroutine *resumer;
    int (*entry)(int);
    int done;
    int context[16];
    struct scope scope; /* Valid while suspended. The bindings are in reverse order. */
    int stack[];
};

void __context_init(int *context, int *stack, unsigned words, void (*entry)(void));
void __context_switch(int *from, int *to);

extern const unsigned __stack_margin;

/* The number of stack words that `start` and a context switch use, in addition to the red zone. */
enum { STACK_OVERHEAD = 24 };

static coroutine main_program;
static coroutine *running = &main_program, *created;
static int passed_value;

/* Swaps each shallow binding with its cell, and returns the reversed chain. Applied to the active
   chain, this restores the file-scope bindings; applied to the result, it reactivates the chain. */
static struct binding *swap_bindings(struct binding *record) {
    struct binding *reversed = NULL;
    while (record) {
        struct binding *rest = record->previous;
        if (record->cell) __swap_binding(record);
        record->previous = reversed;
        reversed = record;
        record = rest;
    }
    return reversed;
}

static int switch_to(coroutine *to, int value) {
    coroutine *from = running;
    if (__bindings || to->scope.bindings) {
        from->scope.bindings = swap_bindings(__bindings);
        __bindings = swap_bindings(to->scope.bindings);
        to->scope.bindings = NULL;
    }
    if (&__display) {
        from->scope.display = __display;
        __display = to->scope.display;
    }
    running = to;
    passed_value = value;
    __context_switch(from->context, to->context);
    return passed_value;
}

static void start(void) {
    int result = running->entry(passed_value);
    coroutine *resumer = running->resumer;
    running->done = 1;
    if (!resumer || resumer->done)
        __fail("a coroutine returned, but the one that last resumed it is finished or freed");
    switch_to(resumer, result);
}

coroutine *co_create(int (*entry)(int), unsigned stack_words) {
    unsigned words = stack_words + __stack_margin + STACK_OVERHEAD;
    unsigned size = sizeof(coroutine) + words;
    coroutine *new = size > stack_words ? malloc(size) : NULL;
    if (!new) return NULL;
    *new = (coroutine){.next = created, .entry = entry};
    __context_init(new->context, new->stack, words, start);
    return created = new;
}

int co_resume(coroutine *target, int value) {
    if (!target) __fail("co_resume: the coroutine is null");
    if (target->done) __fail("co_resume: the coroutine has finished");
    if (target == running) return value;
    target->resumer = running;
    return switch_to(target, value);
}

coroutine *co_self(void) { return running; }

int co_done(const coroutine *target) { return target->done; }

void co_free(coroutine *target) {
    if (!target) return;
    if (target == running) __fail("co_free: the coroutine is running");
    coroutine **found = NULL;
    for (coroutine **link = &created; *link; link = &(*link)->next) {
        if (*link == target) found = link;
        if ((*link)->resumer == target) (*link)->resumer = NULL;
    }
    if (!found) __fail("co_free: the coroutine is already freed, or is the main program");
    *found = target->next;
    for (struct binding *record = target->scope.bindings; record;) record = __release_binding(record);
    target->done = 1;
    free(target);
}
