#include <stdio.h>
struct node { int key; struct node *left; struct node *right; };
struct node pool[500]; int used;
struct node *insert(struct node *t, int key) {
  if (t == 0) { t = &pool[used]; used++; t->key = key; t->left = 0; t->right = 0; return t; }
  if (key < t->key) t->left = insert(t->left, key);
  else if (key > t->key) t->right = insert(t->right, key);
  return t;
}
int height(struct node *t) {
  int l; int r;
  if (t == 0) return 0;
  l = height(t->left); r = height(t->right);
  if (l > r) return l + 1;
  return r + 1;
}
int contains(struct node *t, int key) {
  while (t != 0) {
    if (key == t->key) return 1;
    if (key < t->key) t = t->left; else t = t->right;
  }
  return 0;
}
int main() {
  struct node *root; int i; int x; int found;
  root = 0; x = 1; found = 0;
  for (i = 0; i < 500; i++) { x = (x + x + x + x + x + 7) & 2047; root = insert(root, x); }
  for (i = 0; i < 2048; i++) found = found + contains(root, i);
  printf("%d %d\n", height(root), found);
  return 0;
}

// given options: --convention register
// expect output: "22 500\n"
