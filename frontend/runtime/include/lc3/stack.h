/* Private to the library: the data structures of stack paging. See core/stack.c. */
#ifndef __LC3_STACK_H
#define __LC3_STACK_H

/* Addresses are compared as unsigned numbers, because the stack spans more than half of memory. */
typedef unsigned address;

#define STACK_TOP 0xFDE0u

/* A range of the stack that must stay resident. Compiled code builds these in its frames. */
struct pin {
    struct pin *above;
    address low, high;
    /* The low bits are the reach: the number of newer pins of the same recursion that make the
       range unreachable. The others identify that recursion. If the reach is zero, any callee can
       use the range, and the other bits identify the cause in the debug information. */
    unsigned tag;
};

enum { REACH_MASK = 63 };

/* The descriptor that follows a call to __stack_full. It describes the frame whose stack
   check failed. Offsets are from the frame's base. */
struct frame_info {
    unsigned below, above;  /* The number of words on each side of the base. */
    unsigned return_offset; /* The distance of R6 below the base on return. */
    int result;
    unsigned result_words;
    int has_arrays;
};

/* A part of the stack that lies in one gap between pins. */
struct segment {
    unsigned long number;  /* The number of enclosing segments. */
    address floor;         /* The bottom of its gap. */
    address paged_down_to; /* The gap has been paged out down to this address. */
    unsigned range_count;  /* The number of ranges paged out. */
    unsigned slack;        /* The distance above the floor at which the segment is full. */
    struct pin *below, *above; /* The pins on either side of its gap. */
    /* The call that entered the segment, with its addresses in the previous segment. */
    const struct frame_info *frame;
    address base, return_address;
    struct pin *pins;
    unsigned saved_word_count; /* The number of one-word ranges that __release_pins paged out. */
};

/* The state needed to resume execution. jump.asm depends on this layout. */
struct saved_state {
    address pc, sp, fp;
    struct pin *pins;
    address assembly_top;
};

/* A suspended coroutine, or the main program while a coroutine runs. */
struct context {
    struct saved_state state;
    address floor; /* Zero for the main program. */
    address limit, array_limit;
};

extern struct segment __segment;
extern struct pin __lowest_pin; /* Spans all memory below the stack. */
extern address __heap_end;
extern address __coroutine_floor;    /* Zero while the main program runs. */
extern struct context *__main_stack; /* Valid while a coroutine runs. */
extern int *__active;                /* The list of active functions under the static convention. */

/* The code generator provides these. The limits are stored negated. */
extern address __stack_limit, __array_limit;
extern struct pin *__pins;
extern const unsigned __stack_margin, __stack_words;
extern int __heap_start[], __result_in_transit[];

enum cause { PINNED = 1, COROUTINE, TOO_LARGE };

_Noreturn void __report_overflow(const void *code, enum cause cause);
void __page_out(address start, unsigned words, const void *code);
void __release_pins(const void *code);
address __get_stack_pointer(void);
address __compute_stack_bottom(address heap_end);
void __stack_set_limit(address sp);
void __stack_leave_segment(void);

#endif
