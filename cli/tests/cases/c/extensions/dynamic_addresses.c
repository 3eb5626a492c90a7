// The address of a dynamic variable refers to one binding, through rebinding, coroutine switches
// and longjmp. The space of a binding is reused however the binding ends.
// expect status: 0
#include <assert.h>
#include <coroutine.h>
#include <linkage.h>
#include <setjmp.h>

struct triple { int a, b, c; };
dynamic long wide = 70000;
dynamic struct triple record = {1, 2, 3};
dynamic int table[400];

coroutine *main_program;
jmp_buf buffer;

void rebind(by_reference long outer) {
    dynamic long wide = wide + 1;
    outer += 100000;
    assert(wide == outer - 99999);
    wide = 0;
}

struct triple return_binding(void) {
    dynamic struct triple record = {4, 5, 6};
    return record;
}

void throw(void) {
    dynamic long wide = 5;
    dynamic int table[400];
    longjmp(buffer, 1);
}

int suspend(int value) {
    assert(wide == 170000);
    dynamic long wide = value;
    dynamic int table[400] = {value};
    for (;;) co_resume(main_program, wide++ + table[0]);
}

int main(void) {
    rebind(wide);
    dynamic long wide = 200000;
    wide++;
    long *pointer = &wide;
    wide++, ++*pointer;
    rebind(wide);
    assert(wide == 300003 && *pointer == wide);
    assert(return_binding().c == 6 && record.c == 3);
    main_program = co_self();
    for (volatile int round = 0; round < 150; round++) {
        dynamic long wide = round;
        if (!setjmp(buffer)) throw();
        coroutine *other = co_create(suspend, 500);
        assert(co_resume(other, 7) == 14 && ++wide && co_resume(other, 0) == 15);
        co_free(other);
        assert(wide == round + 1 && *pointer == 300003);
    }
}
