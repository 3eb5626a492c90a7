/* Shallow access with a stack of values for each dynamic variable. A stack is a linked list on the
   heap, and its nodes are also the records of the binding chain. */
#include <lc3/bindings.h>
#include <lc3/runtime.h>
#include <stdlib.h>

struct node {
    struct binding binding; /* Its `value` points to the value below this one. */
    void **top;             /* The variable's cell. */
    int value[];
};

void *__value_stack_key;

/* Adds a node of `words` words for the stack `top`, and returns the address of its value. The caller
   stores that address in `top` once the value is initialized. */
void *__push_value(void **top, unsigned words) {
    struct node *node = malloc(sizeof *node + words);
    if (!node) __fail("the heap is exhausted: there is no space to bind a dynamic variable");
    node->binding = (struct binding){__bindings, &__value_stack_key, *top};
    node->top = top;
    __bindings = &node->binding;
    return node->value;
}

/* Exchanges the top of a stack with the value pointer in its node `record`. */
void __swap_stack_top(struct binding *record) {
    void **top = ((struct node *)record)->top, *current = *top;
    *top = record->value;
    record->value = current;
}

/* Frees the node `record`, and returns the record that it links to. */
struct binding *__free_stack_node(struct binding *record) {
    struct binding *previous = record->previous;
    free(record);
    return previous;
}

/* Pops the value of the most recent binding. */
void __pop_value(void) {
    __swap_stack_top(__bindings);
    __bindings = __free_stack_node(__bindings);
}
