// Floating constants fold to the same bits that the library computes at run time.
// expect status: 0
#include <assert.h>

volatile float one = 1, three = 3, zero = 0;
volatile long large = 16777217;

static const double third = 1.0 / 3;
static double derived = third * 3 + 0x1.8p1;

int main(void) {
    assert(one / three == third && derived == 4);
    assert((float)large == 16777216.0 && (long)(float)16777217 == 16777216);
    assert((int)(-three / 2) == -1 && (unsigned)(three * 20000) == 60000u);
    assert(!zero && !-zero && (_Bool)(one / 4) && (one ? 1 : 0.5) == 1);

    assert((long)3e10 == (long)(three * 1e10) && (int)-3e10 == (int)(three * -1e10));
    assert((unsigned long)-3.0 == (unsigned long)-three);

    float nan = zero / zero;
    assert(nan != nan && !(nan < 1) && !(nan >= 1) && nan);

    float x = 1.5;
    assert(x++ == 1.5 && --x == 1.5 && (x /= 2) == .75);
    return 0;
}
