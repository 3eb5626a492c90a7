#include <assert.h>

int odd(long n);

int even(long n) {
    assert(n != FAIL_AT);
    return n == 0 ? 1 : odd(n - 1) + 2;
}

int odd(long n) {
    return even(n - 1) - 2;
}

int main(void) {
    return even(DEPTH) - 1;
}
