// expect stop: overflow
#include <coroutine.h>
#include <stdio.h>

int descend(int depth) { return depth < 500 ? putchar(descend(depth + 1)) : 0; }

int main(void) { return co_resume(co_create(descend, 100), 0); }
