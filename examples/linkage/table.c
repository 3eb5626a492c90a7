// A central table, as in SNOBOL: under `--dynamic table`, each name's value is at a fixed address.
// `margin` is inactive until `print_list` binds it, and each inner binding saves the active value.
// Compare `lc3 bench --schemes -O0 table.c`: deep binding searches past each `margin` for `bullet`.
// expect output: "* 3\n  * 2\n    * 1\n    * 1\n  * 2\n* 3\n"
#include <linkage.h>
#include <stdio.h>

dynamic int margin = -2;
dynamic char bullet = '-';

void print_item(int item) {
    for (int column = 0; column < margin; column++) putchar(' ');
    putchar(bullet), putchar(' '), putchar('0' + item), putchar('\n');
}

void print_list(int levels) {
    dynamic int margin = margin + 2;
    print_item(levels);
    if (levels > 1) print_list(levels - 1);
    print_item(levels);
}

int main(void) {
    dynamic char bullet = '*';
    print_list(3);
}
