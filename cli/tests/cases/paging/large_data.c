// 40,000 words of data extend past x8000 and leave a small stack, which must not overwrite them.
// expect output: "6000 7\n"
#include <stdio.h>

int low[20000] = {1, [19999] = 2}, high[20000] = {[19999] = 4};

int count(int n) { return n ? count(n - 1) + 1 + high[n] : 0; }

int main(void) {
    int counted = count(6000), sum = 0;
    for (int i = 0; i < 20000; i++) sum += low[i] + high[i];
    printf("%d %d\n", counted, sum);
}
