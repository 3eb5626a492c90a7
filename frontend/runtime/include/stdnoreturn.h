/* The specifier of a function that does not return. */
#define noreturn _Noreturn
