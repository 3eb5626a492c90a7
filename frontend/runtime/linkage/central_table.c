/* Shallow access through a central table, which has an entry for each scalar dynamic variable.
   Compiled code creates and ends the bindings. This file serves longjmp and coroutine switches. */
#include <lc3/bindings.h>

struct entry {
    int *home;     /* The storage of the current binding. It is stale while the entry is active. */
    int is_active; /* Whether `value` holds the current value. */
    unsigned words;
    int value[];
};

struct table_binding {
    struct binding binding; /* Its `value` is the previous home. */
    struct entry *entry;
    int was_active;
};

void *__table_key;

static void copy_words(int *to, const int *from, unsigned count) {
    while (count--) *to++ = *from++;
}

/* Exchanges the current binding of an entry with the one that `record` describes. */
void __swap_entry(struct binding *record) {
    struct table_binding *saved = (struct table_binding *)record;
    struct entry *entry = saved->entry;
    int *home = entry->home, is_active = entry->is_active;
    if (is_active) copy_words(home, entry->value, entry->words);
    entry->home = record->value;
    if (saved->was_active) copy_words(entry->value, entry->home, entry->words);
    entry->is_active = saved->was_active;
    record->value = home;
    saved->was_active = is_active;
}
