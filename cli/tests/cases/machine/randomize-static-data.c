// Zero-initialized C data stays zero when memory is randomized.
// given options: --randomize 1
// expect status: 0
volatile int table[100];

int main(void) {
    int bits = 0;
    for (int i = 0; i < 100; i++) bits |= table[i];
    return bits != 0;
}
