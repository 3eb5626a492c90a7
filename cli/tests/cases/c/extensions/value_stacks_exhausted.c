// given options: --dynamic stacks
// expect stop: abort
// expect message: there is no space to bind a dynamic variable
#include <linkage.h>
dynamic int depth;
int descend(void) {
    dynamic int depth = depth + 1;
    return descend() + depth;
}
int main(void) { return descend(); }
