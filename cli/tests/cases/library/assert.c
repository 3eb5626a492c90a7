// A failed assertion names its line, condition and function; NDEBUG turns the check off.
#define NDEBUG
#include <assert.h>
void unchecked(void) { assert(0); }
#undef NDEBUG
#include <assert.h>

int main(void) {
    unchecked();
    assert(1 + 1 == 3);
}

// expect stop: abort
// expect message: assert.c:10: assertion failed: 1 + 1 == 3 (in main)
