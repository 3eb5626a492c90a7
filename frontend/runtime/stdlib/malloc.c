/* The heap: a sequence of blocks, with one free list for each small size and one for all others.

     in use        [  size | user data ...      ]     size includes the header
     free, small   [ -size | next | ...         ]     no valid size is this large
     free, large   [    -1 | next | size | ...  ]

   Freeing a block and reusing a small one take constant time. Adjacent free blocks are coalesced
   later, in one pass over the heap, when enough has been freed to amortize the pass or when memory
   is exhausted. That pass also removes the free blocks at the end of the heap. The heap grows only
   through __grow_heap, which prevents overlap with the stack. */
#include <errno.h>
#include <lc3/runtime.h>
#include <lc3/stack.h>
#include <stdlib.h>
#include <string.h>

struct block {
    size_t header;
    struct block *next;
    size_t large_size;
};

enum { LARGE = 1, MIN_BLOCK_WORDS = 2, MAX_SMALL_WORDS = 16, UNKNOWN_SIZE = 0xFFFF };

/* Indexed by the negated header. */
static struct block *free_lists[MAX_SMALL_WORDS + 1];
static size_t freed_since_coalescing;
/* An upper bound on the size of a free block, even after coalescing. */
static size_t max_free_size;

#define offset_block(block, words) ((struct block *)((size_t *)(block) + (words)))
#define get_block(memory) ((struct block *)((size_t *)(memory) - 1))
#define is_free(block) (~(block)->header < MAX_SMALL_WORDS)
#define HEAP_START ((struct block *)__heap_start)
#define HEAP_END ((struct block *)__heap_end)

static size_t get_size(const struct block *block) {
    if (!is_free(block)) return block->header;
    return block->header == -LARGE ? block->large_size : -block->header;
}

/* Returns whether a block of `size` words at `block` fits in the heap. */
static int is_valid_block(const struct block *block, size_t size) {
    return size >= MIN_BLOCK_WORDS && size <= __heap_end - (address)block;
}

static void add_free_block(struct block *block, size_t size) {
    size_t list = size;
    if (size > MAX_SMALL_WORDS) block->large_size = size, list = LARGE;
    block->header = -list;
    block->next = free_lists[list];
    free_lists[list] = block;
}

/* Allocates the first `requested` words of a block of `size` words, and frees the remainder if it
   is large enough to be a block. */
static struct block *split_block(struct block *block, size_t size, size_t requested) {
    if (size - requested < MIN_BLOCK_WORDS) requested = size;
    else add_free_block(offset_block(block, requested), size - requested);
    block->header = requested;
    return block;
}

static void coalesce_blocks(void) {
    for (int list = LARGE; list <= MAX_SMALL_WORDS; list++) free_lists[list] = NULL;
    freed_since_coalescing = max_free_size = 0;
    size_t run_words = 0, size;
    for (struct block *block = HEAP_START;; block = offset_block(block, size)) {
        if (block == HEAP_END) break;
        if (run_words && !is_free(block)) {
            if (run_words > max_free_size) max_free_size = run_words;
            add_free_block(offset_block(block, -run_words), run_words);
            run_words = 0;
        }
        size = get_size(block);
        if (!is_valid_block(block, size))
            __fail("malloc: a write past the end of a block damaged the heap");
        if (is_free(block)) run_words += size;
    }
    __heap_end -= run_words;
}

/* Allocates from the first large free block that fits. */
static struct block *allocate_large(size_t requested) {
    for (struct block **link = &free_lists[LARGE], *block; (block = *link); link = &block->next) {
        size_t size = block->large_size;
        if (size >= requested) return *link = block->next, split_block(block, size, requested);
    }
    return NULL;
}

static struct block *allocate_by_growing(size_t requested) {
    struct block *block = __grow_heap(requested);
    if (block) block->header = requested;
    return block;
}

static struct block *allocate_after_coalescing(size_t requested) {
    coalesce_blocks();
    for (size_t size = requested; size <= MAX_SMALL_WORDS; size++) {
        struct block *block = free_lists[size];
        if (block) return free_lists[size] = block->next, split_block(block, size, requested);
    }
    struct block *block = allocate_large(requested);
    return block ? block : allocate_by_growing(requested);
}

static struct block *allocate_block(size_t requested) {
    if (requested > max_free_size) return allocate_by_growing(requested);
    struct block *block = allocate_large(requested);
    if (block) return block;
    int should_coalesce = freed_since_coalescing >= requested &&
                       freed_since_coalescing >= (__heap_end - (address)HEAP_START) / 16;
    if (!should_coalesce && (block = allocate_by_growing(requested))) return block;
    return allocate_after_coalescing(requested);
}

static void *fail_out_of_memory(void) {
    errno = ENOMEM;
    return NULL;
}

void *malloc(size_t words) {
    size_t size = (words ? words : 1) + 1;
    struct block *block;
    if (size <= MAX_SMALL_WORDS && (block = free_lists[size])) {
        free_lists[size] = block->next;
        block->header = size;
    } else if (!size || !(block = allocate_block(size))) {
        return fail_out_of_memory();
    }
    return &block->next;
}

/* Returns the size of an allocated block. Aborts for a free block, whose header is not a valid
   size. */
static size_t get_allocated_size(const struct block *block) {
    if (block < HEAP_START || block >= HEAP_END || !is_valid_block(block, block->header))
        __fail("free: the block is already free, or did not come from malloc");
    return block->header;
}

void free(void *memory) {
    if (!memory) return;
    size_t size = get_allocated_size(get_block(memory));
    freed_since_coalescing += size;
    max_free_size = UNKNOWN_SIZE;
    add_free_block(get_block(memory), size);
}

void *calloc(size_t count, size_t size) {
    unsigned long words = (unsigned long)count * size;
    if (high_word(words)) return fail_out_of_memory();
    void *memory = malloc(low_word(words));
    return memory ? memset(memory, 0, low_word(words)) : NULL;
}

/* Removes `block` from its free list. */
static void unlink_block(struct block *block) {
    struct block **link = &free_lists[-block->header];
    while (*link != block) link = &(*link)->next;
    *link = block->next;
}

/* Resizes `block` in place, using the free blocks after it or growing the heap. Returns whether it
   succeeded. */
static int resize_in_place(struct block *block, size_t requested) {
    size_t old_size = get_allocated_size(block), size = old_size;
    for (struct block *after; size < requested; size += get_size(after)) {
        after = offset_block(block, size);
        if (after == HEAP_END && __grow_heap(requested - size))
            return split_block(block, requested, requested), 1;
        if (after == HEAP_END || !is_free(after)) return split_block(block, size, old_size), 0;
        unlink_block(after);
    }
    split_block(block, size, requested);
    max_free_size = UNKNOWN_SIZE;
    return 1;
}

void *realloc(void *memory, size_t words) {
    if (!memory) return malloc(words);
    size_t size = (words ? words : 1) + 1;
    if (!size) return fail_out_of_memory();
    if (resize_in_place(get_block(memory), size)) return memory;
    void *moved = malloc(words);
    if (moved) {
        memcpy(moved, memory, get_block(memory)->header - 1);
        free(memory);
    }
    return moved;
}
