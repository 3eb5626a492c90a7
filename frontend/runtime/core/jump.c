/* Stack unwinding for longjmp. */
#include <lc3/runtime.h>
#include <lc3/stack.h>

/* The state that __setjmp saves. */
struct jump_buffer {
    struct saved_state state;
    unsigned long segment;
    int *active;
};

_Noreturn void __resume(struct saved_state *to, int value);

/* Unwinds to `buffer` and returns `value` from its setjmp. Runs on the pager's stack, and copies
   `buffer` because paging in may overwrite it. */
_Noreturn void __unwind(const struct jump_buffer *buffer, int value) {
    static struct jump_buffer target;
    target = *buffer;
    if (!__coroutine_floor) {
        if (__segment.number < target.segment) __fail("longjmp to a call that has returned");
        while (__segment.number != target.segment) __stack_leave_segment();
    }
    while (__active != target.active) {
        int *mark = __active;
        if (mark == (int *)&__active) __fail("longjmp to a call that has returned");
        __active = (int *)*mark;
        *mark = 0;
    }
    __stack_set_limit(target.state.sp);
    __resume(&target.state, value);
}
