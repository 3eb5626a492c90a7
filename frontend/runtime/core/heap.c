/* Heap growth, which raises the bottom of the stack. */
#include <lc3/runtime.h>
#include <lc3/stack.h>

enum {
    /* The number of stack words kept free, so that a program can report an allocation failure. */
    HEADROOM = 448,
    /* The boundary between heap and stack is recomputed after this many words of heap growth. */
    REBALANCE_STEP = 2048
};

static address last_rebalanced_end;

/* Raises the bottom of the stack for a heap that ends at `end`, as far as the resident frames
   allow. Does nothing while any frame is paged out. */
static void rebalance_heap_and_stack(address end) {
    address sp = __coroutine_floor ? __main_stack->state.sp : __get_stack_pointer();
    address highest = sp - __stack_margin - HEADROOM;
    if (highest < end || __segment.number) return;
    address bottom = __compute_stack_bottom(end);
    if (bottom > highest) bottom = highest;
    last_rebalanced_end = end;
    if (bottom <= __lowest_pin.high) return;
    __lowest_pin.high = bottom;
    /* Make the next stack check fail, so that it recomputes the limit. */
    if (__coroutine_floor) __main_stack->limit = __main_stack->array_limit = -sp;
    else __stack_limit = __array_limit = -sp;
}

void *__grow_heap(unsigned words) {
    address start = __heap_end, end = start + words;
    if (end < start || end > STACK_TOP - HEADROOM - __stack_margin) return 0;
    if (end > __lowest_pin.high || end - last_rebalanced_end > REBALANCE_STEP)
        rebalance_heap_and_stack(end);
    if (end > __lowest_pin.high) return 0;
    __heap_end = end;
    return (void *)start;
}
