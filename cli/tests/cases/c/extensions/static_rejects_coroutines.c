// given options: --convention static
// expect error: cannot express `main`: it uses `co_create`
#include <coroutine.h>

int entry(int value) { return value; }

int main(void) { return co_resume(co_create(entry, 50), 0); }
