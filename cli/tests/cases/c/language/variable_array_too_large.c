// A size that overflows 16 bits is a stack overflow, not a small allocation.
// expect stop: overflow
volatile int side = 256;

int main(void) {
    volatile int square[side][side];
    return square[1][1] = 0;
}
