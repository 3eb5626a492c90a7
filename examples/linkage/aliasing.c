// Parameter modes: one body and one call, with a different answer under each of the five modes.
// The body changes `i` and `a[0]` directly, so it matters when and where the parameter is written.
// expect output: "value:        a=11,20\n"
// expect output: "result:       a=2,20\n"
// expect output: "value-result: a=12,20\n"
// expect output: "reference:    a=13,20\n"
// expect output: "name:         a=11,22\n"
#include <linkage.h>
#include <stdio.h>

int i, a[2];

void value(int x) { a[0]++, i++, x += 2; }
// A by-result parameter has no initial value.
void result(by_result int x) { x = 0, a[0]++, i++, x += 2; }
// The copy-out overwrites the increment of a[0].
void value_result(by_value_result int x) { a[0]++, i++, x += 2; }
// x is a[0], which receives both additions.
void reference(by_reference int x) { a[0]++, i++, x += 2; }
// x is a[i], which is a[1] by the time that it is used.
void name(by_name int x) { a[0]++, i++, x += 2; }

#define TRY(label, function) \
    i = 0, a[0] = 10, a[1] = 20; \
    function(a[i]); \
    printf("%-13s a=%d,%d\n", label, a[0], a[1]);

int main(void) {
    TRY("value:", value)
    TRY("result:", result)
    TRY("value-result:", value_result)
    TRY("reference:", reference)
    TRY("name:", name)
}
