// Multiplication, division and shifts of longs, on every pair of boundary values.
#include <inttypes.h>
#include <stdio.h>

uint32_t operands[] = {1, 2, 7, 255, 256, 32767, 32768, 65535, 65536, 65537, 1000000007,
                       0x7FFFFFFF, 0x80000001, 0xDEADBEEF, 0xFFFF0000, 0xFFFFFFFF};
uint32_t sums[8];

void mix(int which, uint32_t value) { sums[which] = sums[which] * 33 + value; }

int main(void) {
    for (int i = 0; i < 16; i++) {
        uint32_t a = operands[i];
        for (int j = 0; j < 16; j++) {
            uint32_t b = operands[j];
            mix(0, a * b), mix(1, a / b), mix(2, a % b);
            mix(3, (int32_t)a / (int32_t)b), mix(4, (int32_t)a % (int32_t)b);
        }
        for (int n = 0; n < 32; n++) mix(5, a << n), mix(6, a >> n), mix(7, (int32_t)a >> n);
    }
    for (int i = 0; i < 8; i++) printf("%08" PRIx32 "%c", sums[i], i == 7 ? '\n' : ' ');
}

// expect output: "1ff84cc9 c2e8956b cc350573 3e9d39f7 981974f2 4bd43563 fcfbca50 0fad7858\n"
