// Assembly below x3000 is loaded at its origin, in addition to the program.
// given options: support/trap.asm
// expect status: 42
int main(void) { return __builtin_trap(0x40, 21); }
