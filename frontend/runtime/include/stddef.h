/* Common definitions. Sizes count 16-bit words. */
#ifndef __STDDEF_H
#define __STDDEF_H

typedef unsigned size_t;
typedef int ptrdiff_t;
typedef int wchar_t;
typedef long max_align_t;

#undef NULL
#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)

#endif
