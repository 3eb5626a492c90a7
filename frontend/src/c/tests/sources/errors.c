#include <stdio.h>

struct point { int x, y; }

int area(int width, int height) { return width * height; }

int main(void) {
    struct point origin = {0, 0}, *p = &origin;
    point other;
    bool found;
    char name[8];
    int count = 0
    if (cuont > 1) {
        p.x = area(2);
    } else {
        origin.z = cuont + other.x + found;
    }
    name = "text";
    puts(“quoted”);
    return origin + 1;
}
