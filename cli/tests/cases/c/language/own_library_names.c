// A function that is defined after its first call is the program's own, whatever the library declares.
// expect warning: `remainder` is called before it is declared
// expect output: "1 7 1 1.5\n"
int main(void) {
    int stored;
    nan(&stored, 7);
    printf("%d %d %d %.1f\n", remainder(7, 2), stored, isless(1, 2, 3), sqrt(2.25));
}

int remainder(int a, int b) { return a % b; }
void nan(int *target, int value) { *target = value; }
static int isless(int a, int b, int c) { return a < b && b < c; }
