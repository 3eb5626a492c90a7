// build-error: it includes a file outside its directory.
#include "../solution.c" // reported here
