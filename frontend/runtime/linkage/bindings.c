/* The binding chain. Compiled code pushes its records, which lc3/bindings.h describes. */
#include <lc3/bindings.h>
#include <lc3/runtime.h>

struct binding *__bindings;

/* Linked only if the program uses `--dynamic stacks` or `--dynamic table`. */
__attribute__((weak)) extern void *__value_stack_key, *__table_key;
__attribute__((weak)) void __swap_stack_top(struct binding *record);
__attribute__((weak)) struct binding *__free_stack_node(struct binding *record);
__attribute__((weak)) void __swap_entry(struct binding *record);

#define has_key(record, key) (&(key) && (record)->cell == &(key))

void __swap_binding(struct binding *record) {
    if (has_key(record, __value_stack_key)) {
        __swap_stack_top(record);
    } else if (has_key(record, __table_key)) {
        __swap_entry(record);
    } else if (*record->cell) {
        void *current = *record->cell;
        *record->cell = record->value;
        record->value = current;
    }
}

struct binding *__release_binding(struct binding *record) {
    if (has_key(record, __value_stack_key)) return __free_stack_node(record);
    if (!record->cell && record->value) __release_stub(record->value);
    return record->previous;
}

void __unbind(struct binding *mark) {
    for (struct binding *record = __bindings; record != mark; record = __release_binding(record)) {
        if (!record) __fail("longjmp to a call that has returned, or into another coroutine");
        if (record->cell) __swap_binding(record);
    }
    __bindings = mark;
}

/* Deep binding: returns the most recent binding whose key is `cell`, or else `outermost`. */
void *__find_binding(void **cell, void *outermost) {
    for (struct binding *record = __bindings; record; record = record->previous)
        if (record->cell == cell) return record->value;
    return outermost;
}
