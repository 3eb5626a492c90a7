/* The search of the dynamic chain for a static link. Compiled code builds the records. */

/* Only the first word is declared. A cast from `void *` would count as exposing the others. */
struct environment {
    struct environment *static_link;
};

struct activation {
    const struct activation *caller; /* Null if the function may be called through a pointer. */
    int chain_length, level;
    struct environment *environment, *static_link;
};

/* Returns the environment of the nearest activation at nesting `level`, starting at `activation`. */
struct environment *__find_environment(const struct activation *activation, int level) {
    for (; activation->level != level; activation = activation->caller) {
        if (activation->caller) continue;
        struct environment *environment = activation->static_link;
        for (int inner = activation->level; --inner != level;)
            environment = environment->static_link;
        return environment;
    }
    return activation->environment;
}
