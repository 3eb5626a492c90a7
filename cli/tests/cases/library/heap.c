// An exhausted heap returns null, leaves space for the stack, and is fully reusable once freed.
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *next; int payload[499]; };

int sum_to(int n) { return n ? (sum_to(n - 1) ^ 1) + n : 0; }

int main(void) {
    struct node *lists[2] = {NULL, NULL}, *node;
    int count = 0, intact = 0, before = sum_to(200);
    for (; (node = calloc(1, sizeof *node)); count++) {
        node->payload[498] = 1;
        node->next = lists[count & 1];
        lists[count & 1] = node;
    }
    printf("%d %d\n", count > 60, sum_to(200) == before);
    for (int i = 0; i < 2; i++) {
        while ((node = lists[i])) {
            lists[i] = node->next;
            intact += node->payload[498];
            free(node);
        }
    }
    printf("%d %d %d\n", intact == count, !malloc(65535u), !calloc(256, 256));

    int *numbers = malloc(2), *fence = malloc(1);
    numbers[1] = 42;
    numbers = realloc(numbers, 10);
    free(fence);
    numbers = realloc(numbers, 30000);
    printf("%d %d\n", !realloc(numbers, 60000u), numbers[1]);
}

// expect output: "1 1\n1 1 1\n1 42\n"
