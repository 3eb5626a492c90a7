int printf(const char *, ...);
static void words(int a, int b, unsigned u) {
    printf("%d %d %d %d %d %d %d\n", -a, ~a, a + b, a - b, a * b, a / b, a % b);
    printf("%u %u %d %d %d %d %u %d\n", u / b, u % b, a & b, a | b, a ^ b, a << b, u >> b, a >> b);
}
static void compare(int a, int b) {
    unsigned u = a, v = b;
    printf("%d%d%d%d%d%d", a == b, a != b, a < b, a <= b, a > b, a >= b);
    printf("%d%d%d%d\n", u < v, u <= v, u > v, u >= v);
}
static void longs(long a, unsigned long u, int b) {
    printf("%ld %ld %ld %lu %lu ", a * b, a / b, a % b, u / b, u % b);
    printf("%ld %lu %ld\n", a << b, u >> b, a >> b);
}
static void floats(float x, float y, long a, unsigned long u) {
    printf("%.2f %.2f %.2f %.2f %d ", x + y, x - y, x * y, x / y, x < y);
    printf("%ld %lu %.0f %.0f\n", (long)x, (unsigned long)(y * 1e9), (float)a, (float)u);
}
int main(void) {
    words(-101, 3, 65000);
    compare(-1, 1), compare(1, 1), compare(1, -1);
    longs(-100001, 4000000001, 3);
    floats(-7.5, 4, -70000, 4000000000);
}
