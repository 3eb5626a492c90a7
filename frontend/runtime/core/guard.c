/* The guard zone, which detects stack overflow in hand-written assembly. It is armed exactly while
   assembly runs. frontend/src/codegen/assembly_guard.rs inserts the calls. */
#include <lc3/stack.h>

enum {
    /* Each word of the zone holds its own address plus this constant. */
    GUARD_PATTERN = 0x5A3C,
    /* The number of words that a C callback may push before its first stack check. */
    CALLBACK_WORDS = 128
};

static address zone_start, zone_end;
/* The assembly routine that is running, or null while C runs. */
static const void *running_routine;

/* Records `routine` as running. If it is not null, fills the lowest `words` free stack words. */
void __arm_guard(const void *routine, unsigned words) {
    running_routine = routine;
    if (!routine) return;
    zone_start = __coroutine_floor ? __coroutine_floor
                 : __segment.number ? __segment.paged_down_to
                                    : __heap_end;
    zone_end = zone_start + words;
    for (address word = zone_start; word != zone_end; word++)
        *(address *)word = word + GUARD_PATTERN;
}

/* Stops the run if the stack has reached the zone. Otherwise disarms the zone, and returns the
   routine that was running. */
const void *__check_guard(void) {
    const void *routine = running_routine;
    if (!routine) return 0;
    running_routine = 0;
    address word = zone_start, sp = __get_stack_pointer();
    while (word != zone_end && *(address *)word == word + GUARD_PATTERN) word++;
    if (word != zone_end || (sp >= zone_start && sp < zone_end + CALLBACK_WORDS))
        __report_overflow(routine, __coroutine_floor ? COROUTINE : PINNED);
    return routine;
}
