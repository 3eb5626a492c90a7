// Every fortieth frame is pinned, so each new segment has to find a gap among the older ones.
// given options: --stack-words 2500
// expect output: "1 4000\n"
#include <stdio.h>

struct link { struct link *outer; int depth; };

int descend(int depth, struct link *chain);

int add_link(int depth, struct link *chain) {
    struct link link = {chain, depth};
    return descend(depth + 1, &link) * (link.depth == depth);
}

int descend(int depth, struct link *chain) {
    if (depth < 4000) return (depth % 40 ? descend(depth + 1, chain) : add_link(depth, chain)) + 1;
    int intact = 1;
    for (; chain; chain = chain->outer) intact &= chain->depth == (depth -= 40);
    printf("%d ", intact && depth == 0);
    return 0;
}

int main(void) { printf("%d\n", descend(0, NULL)); }
