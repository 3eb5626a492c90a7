// expect stop: abort
// expect message: after its enclosing call returned
int (*adder(int n))(int) {
    int add(int x) { return x + n; }
    return add;
}

int main(void) { return adder(1)(2); }
