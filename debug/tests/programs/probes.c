/* Each PROBE passes an expression's text and value to a function, at which a debugger can stop. */
#include <coroutine.h>
#include <linkage.h>

#define PROBE(expression) probe(#expression, expression)

void probe(const char *text, int value) {
    return;
}

dynamic int depth = 100;
int shadowed = -1;

int apply(int (*function)(void)) { return function(); }

/* The function that an outer activation passes in refers to that activation, not the nearest. */
void recurse(int level, int (*outer)(void)) {
    int shadowed = 10 * level, uncaptured = level + 1;
    int report(void) {
        PROBE(shadowed);
        return shadowed;
    }
    if (level < 2) {
        recurse(level + 1, level ? outer : report);
    } else {
        outer();
        apply(report);
    }
    PROBE(uncaptured);
}

void nest(int a) {
    static int calls = 3;
    int before = 1;
    {
        void middle(int b) {
            void sibling(int count) {
                if (count) {
                    sibling(count - 1);
                    return;
                }
                PROBE(a + b);
                PROBE(before + calls);
            }
            void inner(int a) {
                PROBE(a);
                sibling(300);
            }
            inner(-5);
            if (b) middle(b - 1);
        }
        int before = 2;
        middle(1);
        PROBE(before);
    }
}

struct pair { int first, second; };

void pass(by_reference int alias, by_value_result struct pair copy, by_name int term) {
    void forward(by_name int inner) {
        PROBE(inner);
        PROBE(alias + copy.second + term);
    }
    alias++;
    copy.second++;
    PROBE(term);
    forward(term + alias);
}

int rebind(int count) {
    PROBE(depth);
    dynamic int depth = depth + 1;
    if (count) rebind(count - 1);
    PROBE(depth);
    return 0;
}

void resume(int a) {
    int entry(int b) {
        void direct(void) { PROBE(a + b); }
        direct();
        return rebind(0);
    }
    dynamic int depth = 7;
    co_resume(co_create(entry, 300), 4);
    PROBE(depth);
}

int main(void) {
    int k = 2, table[] = {5, 6, 7, 8};
    struct pair pair = {1, 2};
    recurse(0, 0);
    nest(40);
    pass(k, pair, table[k] * k);
    rebind(1);
    resume(9);
    for (int i = 0; i < 4; i++) {
        int twice = 2 * i;
        PROBE(twice + k);
    }
}
