// The source of bitwise_copy.o, which release 0.1.0 compiled with `lc3 cc -c bitwise_copy.c`.
unsigned copy;
volatile int one = 1;

int increment(int depth) { return depth ? increment(depth - 1) * one : ++*(int *)copy; }

void copy_bits(int *pointer) {
    copy = 0;
    for (unsigned bit = 1; bit; bit += bit)
        if ((unsigned)pointer & bit) copy += bit;
}

int increment_own_local(void) {
    int cell = 0;
    copy_bits(&cell);
    increment(400);
    return cell;
}
