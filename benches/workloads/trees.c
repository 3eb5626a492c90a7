/* Builds, walks and frees binary search trees: compiled recursion over the heap. */
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 2000, ROUNDS = 500 };

struct node {
    unsigned short key;
    struct node *left, *right;
};

struct node *insert(struct node *tree, unsigned short key) {
    if (!tree) {
        tree = malloc(sizeof *tree);
        tree->key = key;
        tree->left = tree->right = NULL;
    } else if (key < tree->key) {
        tree->left = insert(tree->left, key);
    } else {
        tree->right = insert(tree->right, key);
    }
    return tree;
}

unsigned short fold(const struct node *tree, unsigned short sum) {
    if (!tree) return sum;
    return fold(tree->right, 3 * fold(tree->left, sum) + tree->key);
}

void release(struct node *tree) {
    if (!tree) return;
    release(tree->left);
    release(tree->right);
    free(tree);
}

int main(void) {
    unsigned short seed = 1, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct node *tree = NULL;
        for (int i = 0; i < NODES; i++) {
            seed = 37 * seed + 12345;
            tree = insert(tree, seed);
        }
        sum = fold(tree, sum);
        release(tree);
    }
    printf("%u\n", sum);
    return 0;
}
