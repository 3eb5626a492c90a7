// given options: --convention textbook support/caller.asm
// expect output: "fib is 55\n"
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
