#include <stdio.h>
int d[50][50];
int length(char *s) { int n; n = 0; while (s[n] != 0) n++; return n; }
int min(int a, int b) { if (a < b) return a; return b; }
int distance(char *s, char *t) {
  int m; int n; int i; int j; int cost;
  m = length(s); n = length(t);
  for (i = 0; i <= m; i++) d[i][0] = i;
  for (j = 0; j <= n; j++) d[0][j] = j;
  for (i = 1; i <= m; i++)
    for (j = 1; j <= n; j++) {
      if (s[i - 1] == t[j - 1]) cost = 0; else cost = 1;
      cost = d[i - 1][j - 1] + cost;
      cost = min(cost, d[i - 1][j] + 1);
      d[i][j] = min(cost, d[i][j - 1] + 1);
    }
  return d[m][n];
}
int main() {
  printf("%d\n", distance("the quick brown fox jumps over the lazy dog", "a quiet brown cow jumped over one hazy log"));
  return 0;
}

// given options: --convention register
// expect output: "13\n"
