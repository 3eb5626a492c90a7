// gcc's predefined macros agree with the headers and with `sizeof`.
// expect warnings: 0
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define CHECK_TYPE(NAME, type) \
    static_assert(_Generic((type)0, __##NAME##_TYPE__: 1) && __##NAME##_MAX__ == NAME##_MAX && \
                  __##NAME##_WIDTH__ == sizeof(type) * __CHAR_BIT__);
#define CHECK_FLOAT(NAME) static_assert(__FLT_##NAME##__ == FLT_##NAME && \
                                        __DBL_##NAME##__ == DBL_##NAME);

CHECK_TYPE(SIZE, size_t) CHECK_TYPE(PTRDIFF, ptrdiff_t) CHECK_TYPE(WCHAR, wchar_t)
CHECK_TYPE(INTPTR, intptr_t) CHECK_TYPE(UINTPTR, uintptr_t) CHECK_TYPE(INTMAX, intmax_t)
CHECK_TYPE(UINTMAX, uintmax_t) CHECK_TYPE(INT16, int16_t) CHECK_TYPE(INT32, int32_t)
CHECK_TYPE(INT_LEAST8, int_least8_t) CHECK_TYPE(INT_LEAST16, int_least16_t)
CHECK_TYPE(INT_LEAST32, int_least32_t) CHECK_TYPE(INT_FAST8, int_fast8_t)
CHECK_TYPE(INT_FAST16, int_fast16_t) CHECK_TYPE(INT_FAST32, int_fast32_t)
CHECK_TYPE(UINT16, uint16_t) CHECK_TYPE(UINT32, uint32_t) CHECK_TYPE(UINT_LEAST8, uint_least8_t)
CHECK_TYPE(UINT_LEAST16, uint_least16_t) CHECK_TYPE(UINT_LEAST32, uint_least32_t)
CHECK_TYPE(UINT_FAST8, uint_fast8_t) CHECK_TYPE(UINT_FAST16, uint_fast16_t)
CHECK_TYPE(UINT_FAST32, uint_fast32_t) CHECK_FLOAT(MANT_DIG) CHECK_FLOAT(DIG) CHECK_FLOAT(MIN_EXP)
CHECK_FLOAT(MAX_EXP) CHECK_FLOAT(MIN_10_EXP) CHECK_FLOAT(MAX_10_EXP) CHECK_FLOAT(MIN)
CHECK_FLOAT(MAX) CHECK_FLOAT(EPSILON)

static_assert(__SCHAR_MAX__ == SCHAR_MAX);
static_assert(__SHRT_MAX__ == SHRT_MAX);
static_assert(__INT_MAX__ == INT_MAX);
static_assert(__LONG_MAX__ == LONG_MAX);
static_assert(__SIZEOF_POINTER__ == sizeof(void *) && __SIZEOF_DOUBLE__ == sizeof(double));

int main(void) {
    union { long value; int words[2]; } pair = {1};
    return pair.words[0] != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}
