// Dynamic scope: `print` uses the base that its latest caller has bound.
// Compare the code of `lc3 cc -S -O0` under each `--dynamic` scheme.
// expect output: "202 11001010 202\n"
#include <linkage.h>
#include <stdio.h>

dynamic int base = 10;

void print(int n) {
    if (n >= base) print(n / base);
    putchar('0' + n % base);
}

void print_binary(int n) {
    dynamic int base = 2;
    print(n);
}

int main(void) {
    print(202), putchar(' ');
    print_binary(202), putchar(' ');
    print(202), putchar('\n');
}
