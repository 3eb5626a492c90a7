// A loop runs off the end of a local array, over the frame's links.
int fill(int count) {
    int squares[4];
    for (int i = 0; i < count; i++)
        squares[i] = i * i; // fault: saved return address
    return squares[0];
}

int main(void) { return fill(6); }
