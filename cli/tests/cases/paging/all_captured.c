// expect stop: overflow
// expect message: the address of `cell` is stored outside the frame here
// expect message: latest = &cell;
int *volatile latest;

int descend(int *result) {
    int below, cell = 0;
    latest = &cell;
    return *result = descend(&below) + below + cell;
}

int main(void) {
    int result;
    return descend(&result);
}
