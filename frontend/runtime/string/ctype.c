/* Classes of ASCII characters, by comparison: a table would be larger than all of this code. */
#include <ctype.h>

#define is_between(c, low, high) ((c) >= (low) && (c) <= (high))

int isdigit(int c) { return is_between(c, '0', '9'); }
int islower(int c) { return is_between(c, 'a', 'z'); }
int isupper(int c) { return is_between(c, 'A', 'Z'); }
int isalpha(int c) { return isupper(c & ~32); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isxdigit(int c) { return isdigit(c) || is_between(c & ~32, 'A', 'F'); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int isspace(int c) { return c == ' ' || is_between(c, '\t', '\r'); }
int iscntrl(int c) { return is_between(c, 0, 31) || c == 127; }
int isprint(int c) { return is_between(c, ' ', '~'); }
int isgraph(int c) { return is_between(c, '!', '~'); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int isascii(int c) { return is_between(c, 0, 127); }
int tolower(int c) { return isupper(c) ? c + 32 : c; }
int toupper(int c) { return islower(c) ? c - 32 : c; }
