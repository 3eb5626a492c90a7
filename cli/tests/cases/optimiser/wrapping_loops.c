// Range analysis must handle counters that wrap and bounds at the limits of the type.
#include <stdio.h>

volatile int lowest = -32767 - 1, highest = 32767;

int main(void) {
    int trips = 0, i;
    for (i = 1; i > 0; i += 4096) trips++;
    printf("%d %d %d\n", trips, i, i / 3);
    for (trips = 0, i = 32760; i <= highest && trips < 20; i++) trips++;
    printf("%d %d %d\n", trips, i, i >> 4);
    for (trips = 0, i = lowest; i < highest; i += 16384) if (++trips == 6) break;
    printf("%d %d\n", trips, i);
    unsigned u;
    for (trips = 0, u = 32760; u < 32775u; u++) trips += (int)u < 0;
    printf("%d %u\n", trips, u % 1000);
    for (trips = 0, i = 5; i != -32767 - 1; i -= 32773u) trips++;
    printf("%d %d\n", trips, -i < 0);
}

// expect output: "8 -32767 -10922\n20 -32756 -2048\n6 -16384\n7 775\n1 1\n"
