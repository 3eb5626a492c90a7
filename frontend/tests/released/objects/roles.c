/* Has an item of each role in its debug information. */
__dynamic int depth;

static int twice(__by_name int term) { return term + term; }

int outer(int a) {
    __dynamic int depth = 1;
    int middle(void) {
        int inner(void) { return a + depth; }
        int (*pointer)(void) = inner;
        return twice(pointer());
    }
    return middle();
}
