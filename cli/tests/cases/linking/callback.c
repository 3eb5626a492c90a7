// given options: --convention register support/register.asm
// expect status: 63
int apply_twice(int (*f)(int), int n);

int factor = 3;
static int scale(int n) { return n * factor; }

int main(void) { return apply_twice(scale, 7); }
