/* The built-ins of gcc that are functions with no other name. The compiler reads this header when
   one of them is called. */
int __builtin_popcount(unsigned), __builtin_popcountl(unsigned long);
int __builtin_parity(unsigned), __builtin_parityl(unsigned long);
int __builtin_clz(unsigned), __builtin_clzl(unsigned long);
int __builtin_ctz(unsigned), __builtin_ctzl(unsigned long);
int __builtin_ffs(int), __builtin_ffsl(long);
unsigned __builtin_bswap16(unsigned);
unsigned long __builtin_bswap32(unsigned long);

int __builtin_isnan(double), __builtin_isinf(double), __builtin_isfinite(double);
int __builtin_isnormal(double), __builtin_signbit(double);
int __builtin_isgreater(double, double), __builtin_isgreaterequal(double, double);
int __builtin_isless(double, double), __builtin_islessequal(double, double);
int __builtin_islessgreater(double, double), __builtin_isunordered(double, double);
