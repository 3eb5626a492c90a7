// A binding ends on every kind of exit from its block.
// expect output: "1 0 2 0 3 3 0 4 0 5 0 6 6 0 | 0 7 8 | 2 70001 9\n"
#include <linkage.h>
#include <setjmp.h>
#include <stdio.h>

dynamic int x;
dynamic struct { int depth; long wide; } state = {1, 70000};
jmp_buf out;

void show(void) { printf("%d ", x); }

int leave_by_return(void) { dynamic int x = 1; show(); return x; }

void leave_by_longjmp(int depth) {
    dynamic int x = x + 1;
    if (depth > 1) leave_by_longjmp(depth - 1);
    else show(), longjmp(out, 1);
}

void rebind_then_set(by_reference int outer) { dynamic int x; outer = 7; show(); }
int evaluate(by_name int argument) { dynamic int x = 9; return argument; }

int main(void) {
    leave_by_return();
    show();
    for (;;) { dynamic int x = 2; show(); break; }
    show();
    for (int i = 0; i < 2; i++) { dynamic int x = x + 3; show(); continue; }
    show();
    { dynamic int x = 1; { dynamic int x = 4; show(); goto next; } }
next:
    show();
    if (!setjmp(out)) leave_by_longjmp(5);
    show();
    {
        int again = 1;
    back:;
        dynamic int x = x + 6;
        show();
        if (again--) goto back;
    }
    show();

    printf("| ");
    rebind_then_set(x);
    show();
    { int x = 100; { dynamic int x = 8; show(); } }

    dynamic __typeof__(state) state = {state.depth + 1, state.wide + 1};
    printf("| %d %ld %d\n", state.depth, state.wide, evaluate(x));
}
