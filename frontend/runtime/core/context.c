/* Context switching for coroutines. Each stack has its own limit. Only the main stack is paged. */
#include <lc3/stack.h>

void __swap_state(struct saved_state *to, struct saved_state *from);

/* Initializes `context` to run `entry`, which must not return, on the `words` words at `stack`. The
   lowest __stack_margin words are the red zone. */
void __context_init(struct context *context, int *stack, unsigned words, void (*entry)(void)) {
    /* Reserve one word for a convention that stores the result above the call. */
    address top = (address)stack + words - 1;
    *context = (struct context){{(address)entry, top}, (address)stack, -top, -top};
}

void __context_switch(struct context *from, struct context *to) {
    from->floor = __coroutine_floor;
    from->limit = __stack_limit;
    from->array_limit = __array_limit;
    if (!from->floor) __main_stack = from;
    __coroutine_floor = to->floor;
    __stack_limit = to->limit;
    __array_limit = to->array_limit;
    __swap_state(&to->state, &from->state);
}
