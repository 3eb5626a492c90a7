/* Pointers to nested functions.

   Such a pointer must carry a static link, but must also be a one-word code address. It is
   the address of a trampoline from a fixed pool. A trampoline's code is constant: it finds its
   closure, stores the link in __static_link and jumps to the function. It modifies only R3, which
   held the trampoline's address, and the word below R6.

       start   LEA R3, closure         enter   STR R0, R6, #-1
               BR  enter                       LDR R0, R3, #0      the static link
                                               STI R0, link
                                               LDR R0, R6, #-1
                                               LDR R3, R3, #1      the function
                                               JMP R3
                                       link    .FILL __static_link

   Trampolines are in groups small enough for the 9-bit offsets of LEA and BR. */
#include <lc3/bindings.h>
#include <lc3/runtime.h>

enum { GROUP_COUNT = 17, GROUP_SIZE = 64 };

void *__static_link;

struct closure {
    void *link; /* While the trampoline is free, the next free closure. */
    void (*function)(void);
};

struct group {
    struct trampoline { unsigned lea, branch; } trampolines[GROUP_SIZE];
    unsigned enter[6];
    void **link_address;
    struct closure closures[GROUP_SIZE];
};

/* A trampoline is as large as a closure, so the offset from each to its closure is the same. */
enum { CLOSURE_OFFSET = __builtin_offsetof(struct group, closures) };

#define ENTRY(n) {0xE600 + CLOSURE_OFFSET - 1, 0x0E00 + 2 * (GROUP_SIZE - 1 - (n))}
#define ENTRIES_4(n) ENTRY(n), ENTRY(n + 1), ENTRY(n + 2), ENTRY(n + 3)
#define ENTRIES_16(n) ENTRIES_4(n), ENTRIES_4(n + 4), ENTRIES_4(n + 8), ENTRIES_4(n + 12)

static const struct group pattern = {
    {ENTRIES_16(0), ENTRIES_16(16), ENTRIES_16(32), ENTRIES_16(48)},
    {0x71BF, 0x60C0, 0xB003, 0x61BF, 0x66C1, 0xC0C0},
    &__static_link,
};

#define GROUPS_4 pattern, pattern, pattern, pattern
static struct group pool[GROUP_COUNT] = {GROUPS_4, GROUPS_4, GROUPS_4, GROUPS_4, pattern};

static struct closure *free_closures;
static struct group *next_group = pool;

static void fail_expired(void) {
    __fail("a nested function was called through a pointer after its enclosing call returned");
}

static void release_closure(struct closure *closure) {
    *closure = (struct closure){free_closures, fail_expired};
    free_closures = closure;
}

/* Returns the trampoline for `function` with the static link `link`. `record`, in the enclosing
   function's frame, caches it until that call returns, so that the function has a single
   address. */
void *__stub(struct binding *record, void (*function)(void), void *link) {
    if (record->value) return record->value;
    if (!free_closures) {
        if (next_group == pool + GROUP_COUNT)
            __fail("the stub pool is exhausted: over 1088 pointers to nested functions are live");
        for (int i = GROUP_SIZE; i--;) release_closure(&next_group->closures[i]);
        next_group++;
    }
    struct closure *closure = free_closures;
    free_closures = closure->link;
    *closure = (struct closure){link, function};
    return record->value = (unsigned *)closure - CLOSURE_OFFSET;
}

void __release_stub(void *trampoline) {
    release_closure((struct closure *)((unsigned *)trampoline + CLOSURE_OFFSET));
}
