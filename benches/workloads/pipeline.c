/* A pipeline of coroutines: a recursive producer, a filter and a consumer, each on its own stack. */
#include <coroutine.h>
#include <stdio.h>

enum { HEIGHT = 12, ROUNDS = 1000, END = -1 };

coroutine *producer, *filter, *consumer;

/* Yields the heights of a complete binary tree's nodes, in order. */
void walk(int height) {
    if (height == 0) return;
    walk(height - 1);
    co_resume(filter, height);
    walk(height - 1);
}

int produce(int rounds) {
    while (rounds--) walk(HEIGHT);
    return END;
}

/* Yields the running total at every odd height. */
int keep_odd(int rounds) {
    int total = 0;
    for (int height = co_resume(producer, rounds); height != END; height = co_resume(producer, 0)) {
        total = (total + height) & 0x3FFF;
        if (height & 1) co_resume(consumer, total);
    }
    return co_resume(consumer, END);
}

int main(void) {
    consumer = co_self();
    producer = co_create(produce, 500);
    filter = co_create(keep_odd, 200);
    unsigned sum = 0;
    for (int value = co_resume(filter, ROUNDS); value != END; value = co_resume(filter, 0))
        sum = 3 * sum + value;
    printf("%u\n", sum);
    return 0;
}
