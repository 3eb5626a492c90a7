/* Ranges of the integer types: char, short and int are one word, long is two. */
#ifndef __LIMITS_H
#define __LIMITS_H

#define CHAR_BIT 16
#define MB_LEN_MAX 1

#define INT_MIN (-32767 - 1)
#define INT_MAX 32767
#define UINT_MAX 65535U
#define LONG_MIN (-2147483647L - 1)
#define LONG_MAX 2147483647L
#define ULONG_MAX 4294967295UL

#define CHAR_MIN INT_MIN
#define CHAR_MAX INT_MAX
#define SCHAR_MIN INT_MIN
#define SCHAR_MAX INT_MAX
#define UCHAR_MAX UINT_MAX
#define SHRT_MIN INT_MIN
#define SHRT_MAX INT_MAX
#define USHRT_MAX UINT_MAX

#endif
