/* Assertions. This header has no include guard, because each inclusion tests NDEBUG again. */

#undef assert

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
_Noreturn void __fail(const char *message);
#define __assert_quote(line) #line
#define __assert_line(line) __assert_quote(line)
#define assert(condition) \
    ((condition) ? (void)0 \
                 : __fail(__FILE__ ":" __assert_line(__LINE__) ": assertion failed: " #condition \
                          " (in " __function_name ")"))
#endif

#define static_assert _Static_assert
