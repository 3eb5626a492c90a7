// expect stop: overflow
// expect message: the address of `cell` is converted to a number here
// expect message: hash ^= (unsigned)&cell;
volatile unsigned hash;

int descend(void) {
    int cell = 0;
    hash ^= (unsigned)&cell;
    return descend() + cell + hash;
}

int main(void) { return descend(); }
