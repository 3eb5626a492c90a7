// The library overwrites the frame, and the call to it is reported.
#include <string.h>

int greet(void) {
    char name[4];
    strcpy(name, "Grace!"); // fault: saved return address
    return name[0];
}

int main(void) { return greet(); }
