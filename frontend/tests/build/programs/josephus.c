/* The Josephus problem: removes every 17th node of a circular list until one remains. */
#include <stdio.h>

struct node {
    int number;
    struct node *next;
};

struct node ring[1000];

struct node *skip(struct node *from, int steps) {
    while (steps--) from = from->next;
    return from;
}

int main() {
    struct node *at;
    int number;
    number = 0;
    for (at = ring; number < 1000; at++) {
        at->number = ++number;
        at->next = at + 1;
    }
    at--;
    at->next = ring;
    while (at->next != at) {
        at = skip(at, 16);
        at->next = at->next->next;
    }
    printf("%d\n", at->number);
    return 0;
}
