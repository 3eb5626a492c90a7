// 1,024 stubs can be live, and a return or longjmp releases them.
// expect output: "1024\n1024\n1024\n"
#include <setjmp.h>
#include <stdio.h>

jmp_buf out;
int jump;

void take(int left, int (*outer)(void)) {
    int own(void) { return left; }
    if (left > 0) take(left - 1, own);
    else if (printf("%d\n", 1023 + outer()), jump) longjmp(out, 1);
}

int main(void) {
    take(1024, NULL);
    jump = 1;
    if (!setjmp(out)) take(1024, NULL);
    jump = 0;
    take(1024, NULL);
}
