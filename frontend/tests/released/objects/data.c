int printf(const char *, ...);
__attribute__((weak)) extern int absent;
struct flags { unsigned low : 3, high : 4; _Bool on; char letter; } flags = {5, 9, 1, 'x'};
int table[6] = {10, 20}, *cursor = &table[1];
volatile int ticks;
static int classify(int n) {
    switch (n) {
    case 1: return 100;
    case 7: return 700;
    }
    return n > 0 && n < 5 ? 1 : 2;
}
int main(void) {
    static int runs = 3;
    int zeroed[20] = {4};
    for (ticks = 1; ticks < 3; ticks++) {
        int variable_length[ticks];
        variable_length[ticks - 1] = ticks;
        runs += variable_length[ticks - 1];
    }
    __builtin_trap(0x21, flags.letter);
    printf(" %d %d %d %d %d\n", flags.high, *cursor, cursor - table, table[5], &absent == 0);
    printf("%d %d %d %d\n", classify(7), classify(2), zeroed[0] + zeroed[19], runs);
}
