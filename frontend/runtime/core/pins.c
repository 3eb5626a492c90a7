/* Releases the pins of frames that a new stack segment cannot reach.

   The addresses in a frame whose pin has reach k are passed through fewer than k of the calls that
   pin a frame of the same recursion. So if that recursion has k newer pins, the function that
   starts the segment has none of those addresses, and nor has anything that it calls.

   Each word is paged out before it is modified, so leaving the segment restores the list. */
#include <lc3/stack.h>

/* The recursion of the last pin of the current segment that was visited, and its number of pins. */
static unsigned recursion;
static int newer_count;

static void set_word(void *word, unsigned value, const void *code) {
    if (*(unsigned *)word == value) return;
    __page_out((address)word, 1, code);
    __segment.saved_word_count++;
    *(unsigned *)word = value;
}

/* Unlinks the unreachable pins between `kept` and `end`, reduces the reach of the others, and
   returns the last pin that remains. `is_current` is 1 if they are in the current segment. */
static struct pin *release_between(struct pin *kept, struct pin *end, int is_current,
                                   const void *code) {
    for (struct pin *pin = kept->above; pin != end; pin = pin->above) {
        int reach = pin->tag & REACH_MASK;
        if (reach) {
            unsigned pin_recursion = pin->tag & ~REACH_MASK;
            if (is_current && pin_recursion != recursion) recursion = pin_recursion, newer_count = 0;
            if (pin_recursion == recursion) {
                int count = newer_count;
                newer_count += is_current;
                if (reach - count <= 0) continue;
                set_word(&pin->tag, pin->tag - count, code);
            }
        }
        set_word(&kept->above, (address)pin, code);
        kept = pin;
    }
    set_word(&kept->above, (address)end, code);
    return kept;
}

/* Releases every pin that the function being entered cannot reach. An overflow is reported at
   `code`. The current segment's pins are ordered newest first, and only the recursion of the oldest
   can also have pins in earlier segments. */
void __release_pins(const void *code) {
    recursion = 0;
    struct pin *oldest = release_between(__segment.below, __segment.above, 1, code);
    if (!recursion) return;
    release_between(&__lowest_pin, __pins, 0, code);
    release_between(oldest, 0, 0, code);
}
