// Inference through pointers, functions and generic structures; recursion in types and in calls.
// expect status: 0
#include <assert.h>
#include <linkage.h>
#include <stddef.h>

generic(T) struct list;
generic(A, B) struct pair { A first; B second; };
struct list(char) *early;
generic(T) struct list { T item; struct list(T) *rest; };
generic(T) union either { T value; int error; };

generic(T) int length(const struct list(T) *list) { return list ? 1 + length(list->rest) : 0; }

generic(A, B) struct pair(B, A) flip(struct pair(A, B) pair) {
    return (struct pair(B, A)){pair.second, pair.first};
}

generic(T, R) R fold(const T items[], int count, R start, R (*step)(R, T)) {
    R apply(int i) { return step(start, items[i]); }
    for (int i = 0; i < count; i++) start = apply(i);
    return start;
}

generic(T) void swap(by_reference T a, by_reference T b) { T kept = a; a = b; b = kept; }
generic(T) T doubled(by_name T x) { return x + x; }
generic(T) T first_or(T *items, T otherwise) { return items ? *items : otherwise; }
generic(T) int calls(T x) { static int count; return ++count; }

generic(T) int is_odd(T n);
generic(U) int is_even(U n) { return n == 0 || is_odd(n - 1); }
generic(T) int is_odd(T n) { return n != 0 && is_even(n - 1); }

long add(long sum, int item) { return sum + item; }

int main(void) {
    struct list(char) last = {'b'}, head = {'a', &last};
    early = &head;
    assert(length(early) == 2 && early->rest->item == 'b');

    struct pair(int, struct pair(long, float)) nest = {1, {70000, 1.5}};
    assert(flip(flip(nest).first).second == 70000 && sizeof(union either(long)) == 2);

    int numbers[] = {30000, 20000, 10000};
    assert(fold(numbers, 3, 0L, add) == 60000);

    struct pair(int, int) a = {1, 2}, b = {3, 4};
    swap(a, b), swap(a.first, numbers[0]);
    assert(a.first == 30000 && b.second == 2 && numbers[0] == 3);

    int T = 2;
    assert(doubled(T) == 4 && doubled(1.25) == 2.5 && first_or(NULL, 70000) == 70000);
    assert(calls(1) == 1 && calls(2) == 2 && calls("text") == 1);
    assert(is_even(10) && is_odd(7L));
    return 0;
}
