// expect stop: abort
// expect message: the stub pool is exhausted
int take(int depth, int (*outer)(void)) {
    int own(void) { return depth; }
    return depth < 1200 ? take(depth + 1, own) : outer();
}

int main(void) { return take(0, 0); }
