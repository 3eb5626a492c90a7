// fuzz origin: seed 1, case 463, c
// fuzz edition: 3
// fuzz protect: false
// fuzz stack-memory: 268435456
// fuzz mode: auto
// fuzz hot-threshold: 1017
// fuzz install-after: 0
// fuzz passes: cloning forwarding dead-stores windows constants loops selects rewrites
// fuzz region-size: 100
// fuzz arena-bytes: 1048576
// fuzz input: 179
// fuzz run: 65
// fuzz run: 47
// fuzz run: 7622
// fuzz run: 101
// fuzz run: 3
// fuzz run: 14
// fuzz run: 260
// fuzz run: 12
// fuzz run: 81
// fuzz run: 9
// fuzz run: 53
// fuzz run: 1
// fuzz run: 50000000
// given options: --convention textbook -O0 --nonlocal display --dynamic deep --stack-words 75
// expect output: "55D8\n"
#include <stdio.h>

unsigned checksum;

void mix_word(unsigned word) { checksum = checksum + checksum + (checksum >= 0x8000u) + word; }
void mix(unsigned long value) { mix_word(value), mix_word(value >> 16); }

int report(void) {
    for (int shift = 12; shift >= 0; shift -= 4) putchar("0123456789ABCDEF"[checksum >> shift & 15]);
    putchar('\n');
    return 0;
}

struct s1 { signed m0 : 3; signed m1 : 13; unsigned m2 : 3; signed m3 : 9; };
int g2 = 20;
short g3 = (-17906);
int f4(int p5) {
    --g3;
    g3 *= ((short)(g3 - p5));
    short *q6 = &g3;
    return (((long)((((long)g2) ^ p5) - (*q6))) % (-3));
}
int main(void) {
    unsigned v7 = g2;
    int v8 = f4(1);
    mix(v8);
    mix(g2);
    mix(g3);
    return report();
}
