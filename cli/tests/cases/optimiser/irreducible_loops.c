// Irreducible loops, values swapped on each iteration, and a tail call that permutes its arguments.
#include <stdio.h>

int two_entries(int n, int start_inside) {
    int sum = 0, step = 1;
    if (start_inside) goto inside;
    while (n > 0) {
        step += 2;
inside:
        sum += step;
        n--;
    }
    return sum;
}

int duff(int n) {
    int sum = 0, rounds = (n + 2) / 3;
    switch (n % 3) {
    case 0: do { sum += 100;
    case 2:      sum += 10;
    case 1:      sum += 1;
            } while (--rounds > 0);
    }
    return sum;
}

int rotate(int a, int b, int c, int n) {
    return n ? rotate(b, c, a, n - 1) : a * 100 + b * 10 + c;
}

int previous(int n) {
    int old = -1, new = 0;
    while (old = new, ++new < n) {}
    return old;
}

int main(void) {
    for (volatile int n = 4; n < 6; n++)
        printf("%d %d %d %d\n", two_entries(n, n & 1), duff(n), rotate(1, 2, 3, n), previous(n));
}

// expect output: "24 112 231 3\n25 122 312 4\n"
