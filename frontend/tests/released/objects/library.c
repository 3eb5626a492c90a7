#include <assert.h>
#include <coroutine.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static coroutine *parent;
static int count_up(int n) { return co_resume(parent, n + 1) + 1; }
int main(void) {
    float x;
    sscanf("-2.5", "%f", &x);
    fprintf(stdout, "%.1f %d %d\n", x, isnormal(x), signbit(x) != 0);
    strtol("99999999999", NULL, 10);
    parent = co_self();
    coroutine *child = co_create(count_up, 200);
    printf("%d %d\n", errno == ERANGE, co_resume(child, co_resume(child, 40)));
    assert(x > 0);
}
