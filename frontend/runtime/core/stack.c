/* Stack paging. See docs/linkage.md for a diagram.

   The stack is a chain of segments. When one is full, the frame whose stack check failed moves to
   the top of the largest gap between pinned frames, and a new segment grows down from there. The
   segment pages out the older frames in that gap in chunks as it grows, and pages them back in when
   its first function returns. No older frame is ever relocated, the host's store is a stack, and
   the cost is proportional to the depth that the segment reaches.

   The pins form one list in address order. A segment's own pins all lie in its gap, and are
   inserted before the pin above that gap. pins.c unlinks those that a new segment cannot reach. */
#include <lc3/stack.h>

enum {
    FIRST_CHUNK_WORDS = 256,
    SECOND_CHUNK_WORDS = 2048,
    MAX_CHUNK_WORDS = 16384,
    /* The stack check treats R6 minus the limit as signed, so their distance must be bounded. */
    MAX_LIMIT_DISTANCE = 16384,
    /* Each return to a full segment lowers its limit by SLACK_STEP, cyclically, so that a call in
       a loop does not start a new segment on every iteration. */
    MAX_SLACK = 384,
    SLACK_STEP = 48,
    /* A frame cannot move after its function starts, so one with variable-length arrays needs this
       many free words on entry. */
    MIN_ARRAY_HEADROOM = 128
};

void __page_in(void);
void __stack_return(void);
__attribute__((weak)) void *__grow_heap(unsigned words);

struct segment __segment = {.below = &__lowest_pin};
struct pin __lowest_pin;
address __heap_end = (address)__heap_start;
address __coroutine_floor;
struct context *__main_stack;
address __assembly_top;
int *__active = (int *)&__active;

/* The preferred number of free words on entry to a function with variable-length arrays. */
static unsigned array_headroom;

static address max(address a, address b) { return a > b ? a : b; }

static unsigned get_distance(address from, address to) { return to > from ? to - from : 0; }

/* Returns the lowest address of the stack, given `heap_end`. Paged-out frames must return to their
   original addresses, so a program with a heap reserves most of the free memory for it. */
address __compute_stack_bottom(address heap_end) {
    unsigned words = STACK_TOP - heap_end;
    if (__grow_heap) words = (words >> 12) * 1664 + 1024;
    if (words > __stack_words) words = __stack_words;
    array_headroom = (words >> 12 << 10) + __stack_margin + MIN_ARRAY_HEADROOM;
    return max(heap_end, STACK_TOP - words);
}

static address get_floor(void) {
    if (__coroutine_floor) return __coroutine_floor;
    if (!__lowest_pin.high) __lowest_pin.high = __compute_stack_bottom(__heap_end);
    if (__segment.below == &__lowest_pin) __segment.floor = __lowest_pin.high;
    return __segment.floor;
}

/* Moves part of the heap's reserve to the stack. Returns 0 if the reserve is empty. */
static int lower_bottom(void) {
    unsigned reserved = __lowest_pin.high - __heap_end;
    if (__coroutine_floor || !reserved) return 0;
    __lowest_pin.high -= reserved < 1024 ? reserved : 1024;
    return 1;
}

void __stack_set_limit(address sp) {
    address floor = get_floor(), limit = floor;
    if (!__coroutine_floor) limit = max(floor + __segment.slack, __segment.paged_down_to);
    limit += __stack_margin;
    if (get_distance(limit, sp) > MAX_LIMIT_DISTANCE) limit = sp - MAX_LIMIT_DISTANCE;
    __stack_limit = -limit;
    if (!__coroutine_floor && floor + array_headroom > floor)
        limit = max(limit, floor + array_headroom);
    __array_limit = -limit;
}

/* Extends the paged-out part of the gap until it includes the red zone below `sp`, and sets the
   stack limit. An overflow is reported at `code`. */
static void page_out_below(address sp, const void *code) {
    unsigned shortfall = get_distance(sp - __stack_margin, __segment.paged_down_to);
    if (shortfall && !__coroutine_floor) {
        unsigned range_count = __segment.range_count;
        unsigned chunk = range_count == 0 ? FIRST_CHUNK_WORDS
                       : range_count == 1 ? SECOND_CHUNK_WORDS
                                          : MAX_CHUNK_WORDS;
        unsigned remaining = __segment.paged_down_to - __segment.floor;
        chunk = max(chunk, shortfall);
        if (chunk > remaining) chunk = remaining;
        __page_out(__segment.paged_down_to - chunk, chunk, code);
        __segment.paged_down_to -= chunk;
        __segment.range_count++;
    }
    __stack_set_limit(sp);
}

static void copy_down(int *to, const int *from, unsigned words) {
    for (to += words, from += words; words; words--) *--to = *--from;
}

struct gap {
    struct pin *below;
    address floor;
    unsigned words;
};

static void find_largest_gap(struct gap *best) {
    address floor = __lowest_pin.high;
    best->words = 0;
    for (struct pin *below = &__lowest_pin; below; below = below->above) {
        struct pin *above = below->above;
        /* Ignore a pin outside the stack: assembly may use a stack of its own. */
        if (below->low >= __heap_end) floor = max(floor, below->high);
        unsigned words = get_distance(floor, above ? above->low : STACK_TOP);
        if (words > best->words) *best = (struct gap){below, floor, words};
    }
}

/* Pages out the segment's descriptor, so that it can be modified, and releases the pins that the
   function of `frame` cannot reach. */
static void prepare_segment(const struct frame_info *frame) {
    __page_out((address)&__segment, sizeof __segment, frame);
    __segment.below->above = __pins;
    __segment.saved_word_count = 0;
    if (__pins != __segment.above) __release_pins(frame);
}

/* Pages in the last `range_count` ranges, and then undoes prepare_segment. */
static void restore_segment(int range_count) {
    range_count += __segment.saved_word_count;
    do __page_in();
    while (--range_count >= 0);
}

/* Stops the run with an overflow at `code`. The host reads all pins from __pins. */
static _Noreturn void report_full_stack(const void *code) {
    __segment.below->above = __pins;
    __pins = __lowest_pin.above;
    __report_overflow(code, __pins ? PINNED : TOO_LARGE);
}

/* Starts a segment in `gap` with a copy of the frame at `base`, and returns the new R6. */
static address enter_segment(const struct gap *gap, const struct frame_info *frame, address base) {
    address top = gap->floor + gap->words;
    unsigned above = get_distance(base, STACK_TOP + 32);
    if (above > frame->above) above = frame->above;
    address new_base = top - above, sp = new_base - frame->below;
    __segment.number++;
    __segment.floor = gap->floor;
    __segment.paged_down_to = top;
    __segment.range_count = 0;
    __segment.slack = gap->words > frame->below + 4 * MAX_SLACK ? MAX_SLACK : 0;
    __segment.below = gap->below;
    __segment.frame = frame;
    __segment.base = base;
    __segment.return_address = *(address *)(base - frame->return_offset - 1);
    __segment.pins = __pins;
    __pins = __segment.above = gap->below->above;
    page_out_below(sp, frame);
    copy_down((int *)sp, (int *)(base - frame->below), frame->below + above);
    *(address *)(new_base - frame->return_offset - 1) = (address)__stack_return;
    return sp;
}

/* Finds space for the frame at `sp`, whose stack check failed, and returns the new R6. */
address __stack_grow(const struct frame_info *frame, address sp) {
    address base = sp + frame->below;
    unsigned required = frame->below + __stack_margin;
    if (!__lowest_pin.high && __compute_stack_bottom(__heap_end) < STACK_TOP - 4 * MAX_SLACK)
        __segment.slack = MAX_SLACK;
    if (required > STACK_TOP - __heap_end || required < frame->below)
        __report_overflow(frame, TOO_LARGE);
    unsigned preferred = frame->has_arrays ? required + MIN_ARRAY_HEADROOM : required;
    for (;;) {
        unsigned available = get_distance(get_floor(), base);
        if (__coroutine_floor) {
            if (available < required) __report_overflow(frame, COROUTINE);
            break;
        }
        if (available >= required + __segment.slack &&
            (!frame->has_arrays || available >= array_headroom))
            break;
        struct gap gap;
        prepare_segment(frame);
        find_largest_gap(&gap);
        unsigned gap_available = get_distance(frame->above, gap.words);
        if (gap_available >= preferred &&
            (available < preferred || get_distance(available, gap_available) > available))
            return enter_segment(&gap, frame, base);
        restore_segment(0);
        if (available >= preferred) {
            __segment.slack = 0;
            break;
        }
        if (lower_bottom()) continue;
        if (preferred == required) report_full_stack(frame);
        preferred = required;
    }
    page_out_below(sp, frame);
    return sp;
}

/* Pages in everything that the current segment paged out, and makes the previous one current. */
void __stack_leave_segment(void) {
    __segment.below->above = __segment.above;
    __pins = __segment.pins;
    restore_segment(__segment.range_count);
}

/* Completes the return of a segment's first function. Returns R6 in the low word and R7 in the high
   word. */
unsigned long __stack_shrink(address sp) {
    const struct frame_info *frame = __segment.frame;
    address base = __segment.base, return_address = __segment.return_address;
    copy_down(__result_in_transit, (int *)(sp + frame->return_offset) + frame->result,
              frame->result_words);
    __stack_leave_segment();
    copy_down((int *)base + frame->result, __result_in_transit, frame->result_words);
    sp = base - frame->return_offset;
    if (__segment.slack) __segment.slack -= SLACK_STEP;
    else if (get_distance(__segment.floor, STACK_TOP) > 4 * MAX_SLACK) __segment.slack = MAX_SLACK;
    __stack_set_limit(sp);
    return (unsigned long)return_address << 16 | sp;
}

/* Allocates a variable-length array of `words` words below `sp`, and returns its address. */
address __stack_allocate(unsigned words, address sp, const void *function) {
    if (words <= get_distance(-__stack_limit, sp) && sp >= -__stack_limit) return sp - words;
    while (get_distance(get_floor() + __stack_margin, sp) < words) {
        if (lower_bottom()) continue;
        if (__coroutine_floor) __report_overflow(function, COROUTINE);
        report_full_stack(function);
    }
    page_out_below(sp - words, function);
    return sp - words;
}
