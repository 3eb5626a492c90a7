// longjmp skips the exits that would have restored the display.
// expect output: "12\n"
#include <setjmp.h>
#include <stdio.h>

jmp_buf out;
int outer(int n);

void attempt(void) {
    if (!setjmp(out)) outer(2);
}

int outer(int n) {
    int middle(int m) {
        int inner(void) {
            if (n == 2) longjmp(out, 1);
            attempt();
            return 10 * n + m;
        }
        return inner();
    }
    return middle(2 * n);
}

int main(void) { printf("%d\n", outer(1)); }
