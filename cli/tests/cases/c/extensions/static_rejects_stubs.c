// given options: --convention static
// expect error: it takes the address of the nested function `own`
int main(void) {
    int x = 0;
    int own(void) { return x; }
    int (*volatile pointer)(void) = own;
    return pointer();
}
