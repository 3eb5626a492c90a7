// However early the stack pages, a full heap leaves enough for the library's largest frames.
// given options: --stack-words 200
// expect output: "1 500 2.50\n"
#include "heap_full.c"
