#include <stdio.h>

int sign(int x) {
    if (x > 0) return 1;
    if (x < 0) return -1;
}

int main(void) {
    int total, big = 40000, area = 300 * 300;
    long wide = 70000;
    char name[8];
    for (int i = 0; i < 50000; i++) total += i;
    if (big = 0) printf("%d\n", wide);
    scanf("%d %s", area, name);
    if (name == "quit");
    return abs(total);
}
