// given options: --convention register
// expect stop: overflow
// expect message: pinned frames
// expect message: the address of `link` is passed to calls that may use it at any depth here
// expect message: return chain(&link) + link.depth;
struct link { struct link *outer; int depth; };

int chain(struct link *outer) {
    struct link link = {outer, outer->depth + 1};
    return chain(&link) + link.depth;
}

int main(void) {
    struct link first = {0};
    return chain(&first);
}
