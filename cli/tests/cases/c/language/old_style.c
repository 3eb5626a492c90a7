// K&R-style C, with no headers and no prototypes.
// expect warning: `main` has no type
// expect warning: `printf` is called before it is declared
// expect output: "8 3 1.50 70001 done\n"
int puts();
long add();

main() {
    register count = strlen("abc");
    printf("%d %d %.2f %ld ", power(2, count), count, sqrt(2.25), add(70000L, 1));
    finish();
}

power(base, n)
int n;
{
    return n ? base * power(base, n - 1) : 1;
}

long add(a, b) char b; long a; { return a + b; }

void finish() { puts("done"); }
