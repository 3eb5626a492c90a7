#include <stdio.h>
int data[600];
void swap(int *a, int *b) { int t; t = *a; *a = *b; *b = t; }
int partition(int v[], int lo, int hi) {
  int pivot; int i; int j;
  pivot = v[hi]; i = lo - 1;
  for (j = lo; j < hi; j++)
    if (v[j] <= pivot) { i++; swap(&v[i], &v[j]); }
  swap(&v[i + 1], &v[hi]);
  return i + 1;
}
void quicksort(int v[], int lo, int hi) {
  int p;
  if (lo < hi) { p = partition(v, lo, hi); quicksort(v, lo, p - 1); quicksort(v, p + 1, hi); }
}
int main() {
  int i; int x; int sum;
  x = 7;
  for (i = 0; i < 600; i++) { x = (x + x + x + x + x + 13) & 4095; data[i] = x; }
  quicksort(data, 0, 599);
  sum = 0;
  for (i = 0; i < 600; i++) sum = (sum + sum + data[i]) & 8191;
  printf("%d\n", sum);
  return 0;
}

// given options: --convention register
// expect output: "6752\n"
