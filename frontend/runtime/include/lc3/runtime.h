/* Private to the library: traps, word operations and the core routines. */
#ifndef __LC3_RUNTIME_H
#define __LC3_RUNTIME_H

#define read_key() __builtin_trap(0x20, 0)
#define write_character(c) __builtin_trap(0x21, (c))
#define write_string(text) __builtin_trap(0x22, (int)(text))

/* The words of a long. A right shift by exactly 16 bits needs no shift instructions. */
#define high_word(value) ((unsigned)((unsigned long)(value) >> 16))
#define low_word(value) ((unsigned)(value))
#define join_words(high, low) ((unsigned long)(high) << 16 | (unsigned)(low))

/* Shifts `word` left by one, and shifts in the top bit of `below`. */
#define SHIFT_IN(word, below) ((word) += (word), (int)(below) < 0 ? (word)++ : 0)

/* Shifts `word` left by four, and adds the four bits that it shifts out to `sum`. */
#define SHIFT_OUT_BIT(word, sum, weight) ((int)(word) < 0 ? (sum) += (weight) : 0, (word) <<= 1)
#define SHIFT_OUT_NIBBLE(word, sum) (SHIFT_OUT_BIT(word, sum, 8), SHIFT_OUT_BIT(word, sum, 4), \
                                     SHIFT_OUT_BIT(word, sum, 2), SHIFT_OUT_BIT(word, sum, 1))

/* Shifts `word` left by eight, and sets `byte` to the eight bits that it shifts out. */
#define SHIFT_OUT_BYTE(word, byte) \
    ((byte) = 0, SHIFT_OUT_NIBBLE(word, byte), (byte) <<= 4, SHIFT_OUT_NIBBLE(word, byte))

/* Evaluates `step` `count / unit % 16` times, where `unit` is a power of two. Each bit of the count
   has a loop with a constant trip count, which the translator turns into one host shift. */
#define REPEAT_IF(condition, times, step) if (condition) for (int i = times; i; i--) step, step
#define REPEAT(count, unit, step) do { \
    REPEAT_IF((count) & 8 * (unit), 4, step); \
    REPEAT_IF((count) & 4 * (unit), 2, step); \
    if ((count) & 2 * (unit)) step, step; \
    if ((count) & (unit)) step; \
} while (0)

/* Returns the 32-bit product. It is faster if `multiplier` is below 256. */
unsigned long __multiply_wide(unsigned multiplicand, unsigned multiplier);

/* Aborts the run with `message`. */
_Noreturn void __fail(const char *message);

/* Extends the heap by `words` and returns its old end, or null if the heap would overlap the
   stack. */
void *__grow_heap(unsigned words);

#endif
