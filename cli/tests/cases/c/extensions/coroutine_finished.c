// expect stop: abort
// expect message: the coroutine has finished
#include <coroutine.h>

int entry(int value) { return value; }

int main(void) {
    coroutine *c = co_create(entry, 50);
    return co_resume(c, co_resume(c, 0));
}
