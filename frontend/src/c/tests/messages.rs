//! A minimal source for each constraint, with the single diagnostic that it must produce.

use super::collect_messages;

/// Asserts that each `(source, expected)` pair in `cases` produces exactly one diagnostic, which
/// has `severity` and contains `expected`.
#[track_caller]
fn assert_diagnostics(severity: &str, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let messages =
            collect_messages(&format!("#include <linkage.h>\n#include <stdio.h>\n{source}"));
        let matches = |only: &String| only.starts_with(severity) && only.contains(expected);
        assert!(matches!(&messages[..], [only] if matches(only)), "{source}\n{messages:#?}");
    }
}

#[test]
#[rustfmt::skip]
fn compiler_rejects_invalid_declarations() {
    assert_diagnostics("Error", &[
        ("long long x; int f(void) { return x; }", "`long long` is not supported"),
        ("double _Complex z;", "complex numbers are not supported"),
        ("long x = 5000000000;", "does not fit in 32 bits"),
        ("int x = 09;", "a leading zero makes it octal"),
        ("unsigned float x;", "is not a type"),
        ("int x = 1; int x = 2;", "defined twice"),
        ("int x; long x;", "conflicts with"),
        ("int f(int); int f(long x) { return 0; }", "conflicts with"),
        ("void f(void) { int x; int x; }", "declared twice"),
        ("struct s { int a; }; struct s { int b; };", "defined twice"),
        ("struct s { int a; struct { int a; }; };", "duplicate member `a`"),
        ("struct s { struct s inner; };", "not defined yet"),
        ("struct s { int a : 17; };", "from 1 to 16 bits"),
        ("int a[-1];", "cannot be negative"),
        ("int a[300][300];", "too large for the LC-3"),
        ("int a[] = {[70000] = 1};", "too large for the LC-3"),
        ("int a[2] = {[2] = 1};", "no element with this index"),
        ("int a[5] = {[1 ... 3] = 2};", "range designators are not supported"),
        ("int n = 3; int a[n];", "must be a constant"),
        ("int x; int y = x;", "not a constant"),
        ("void f(int n) { int a[n] = {0}; }", "cannot have an initialiser"),
        ("void f(int n) { static int a[n]; }", "cannot be `static` or `extern`"),
        ("static int f(void); int g(void) { return f(); }", "used but never defined"),
        ("int f(void); static int f(void) { return 0; }", "follows a non-static declaration"),
        ("unsigned a[4] = \"abc\";", "a string cannot initialise `unsigned[4]`"),
        ("struct { long a[4]; } s = {\"abc\"};", "a string cannot initialise `long[4]`"),
        ("char a[] = {L\"abc\"};", "a wide string cannot initialise `char[]`"),
        ("long x = 1LL;", "`long long` is not supported"),
        ("_Alignas(8) int x;", "`_Alignas(8)` is not supported"),
        ("asm(\"HALT\");", "inline assembly is not supported"),
        ("int x __asm__(\"y\");", "inline assembly is not supported"),
        ("int f(void)[2];", "cannot return"),
        ("_Static_assert(sizeof(int) == 4, \"bytes\");", "static assertion failed: bytes"),
        ("int x __attribute__((cleanup(f)));", "`cleanup` is not supported"),
        ("int x __attribute__((aligned(16)));", "`aligned(16)` is not supported"),
        ("struct s { int a __attribute__((unused, __aligned__(1 + 1))); };", "`aligned(2)`"),
        ("int x __attribute__((section(\"fast\")));", "`section` is not supported"),
        ("void f(void) __attribute__((misspelled));", "`misspelled` is not supported"),
        ("__attribute__((weak)) int x = 1;", "the `weak` variable `x`"),
        ("struct __attribute__((packed)) s { int a : 9, b : 9; };", "cannot be packed"),
        ("struct s { int a : 9, b : 9; } __attribute__((packed));", "cannot be packed"),
        ("struct s { int a : 9, b : 9 __attribute__((packed)); };", "cannot be packed"),
        ("#pragma pack(push, 1)\nstruct s { int a : 9, b : 9; };", "cannot be packed"),
        ("_Pragma(\"pack(2)\") struct s { int a : 9, b : 9; };", "cannot be packed"),
        ("#pragma weak f = g", "`#pragma weak f = g` is not supported"),
        ("#pragma scalar_storage_order big-endian", "is not supported"),
        ("typedef enum e sign; enum e { MINUS = -1 };", "before its first use"),
        ("char *s = \"open;\n;", "before the closing `\"`"),
        ("int f(void) { return 0;", "never closed"),
    ]);
}

#[test]
#[rustfmt::skip]
fn compiler_rejects_invalid_statements() {
    assert_diagnostics("Error", &[
        ("void f(void) { break; }", "outside a loop"),
        ("void f(void) { goto end; }", "no label `end`"),
        ("void f(int x) { switch (x) { case 1: case 2 - 1:; } }", "duplicate case"),
        ("void f(int x) { switch (x) { case x:; } }", "expected an integer constant"),
        ("void f(int x) { switch (x) { case 1 ... 3: case 2: x++; } }", "duplicate case"),
        ("void f(int x) { switch (x) { case 3 ... 1: x++; } }", "range is empty"),
        ("void f(long x) { switch (x) { case 0 ... 70000: x++; } }", "limit of 65536 values"),
        ("void f(void) { asm volatile(\"HALT\" : : : \"memory\"); }", "inline assembly is not"),
        ("void f(void) { asm goto(\"\" : : : : end); end:; }", "inline assembly is not"),
        ("void f(int x) { asm(\"\" : : \"0\"(x)); }", "not the index of an output"),
        ("void f(int *b) { __builtin_longjmp(b, 1); }", "`__builtin_longjmp` is not supported"),
        ("int f(void) { return __builtin_abs(1, 2); }", "takes 1 argument, not 2"),
        ("void f(int n) { goto in; int a[n]; in:; }", "jumps into the scope"),
        ("void f(int n) { switch (n) { int a[n]; case 1:; } }", "jumps into the scope"),
        ("void f(const int x) { x++; }", "is `const`"),
        ("struct s { const int a; } x, y; void f(void) { x = y; }", "is `const`"),
        ("void f(int x) { (int)x = 1; }", "not a variable"),
        ("void f(int x) { (x ? x : x) = 1; }", "not a variable"),
        ("void f(float x) { x % 2; }", "invalid operands to `%`"),
        ("void f(int x) { *x; }", "expected a pointer"),
        ("void f(int x) { x(); }", "cannot be called"),
        ("void g(void); int f(void) { return g(); }", "expected `int`, found `void`"),
        ("struct s { int a : 2; } x; int *p = &x.a;", "address of a bit-field"),
        ("void f(void) { for (int i = 0, i < 3, i++)\n f(); }", "needs three clauses"),
    ]);
}

#[test]
#[rustfmt::skip]
fn compiler_rejects_invalid_extension_uses() {
    assert_diagnostics("Error", &[
        ("void f(by_result int x); void g(int y) { f(y + 1); }", "not a variable cannot be passed"),
        ("void f(by_reference int x); void g(long y) { f(y); }", "needs a variable of that type"),
        ("void f(by_reference int x); void g(const int y) { f(y); }", "`const` variable"),
        ("void f(by_name int x); void (*p)(int) = f;", "expected `void (*)(int)`"),
        ("void f(); void f(by_name int x) {}", "parameter modes"),
        ("void f(by_result int x[3]);", "scalars and structures"),
        ("void f(by_name int x); void g(void) { f(1); } void f(by_name int x) { x++; }", "assigns to it"),
        ("by_name int x;", "only a parameter"),
        ("int g(by_name int x); void f(int n, int a[g(n)]) {}", "only in the body of a function"),
        ("dynamic int d; void f(void) { dynamic long d; }", "has type `long`"),
        ("dynamic int d; int d;", "only one declaration"),
        ("dynamic int d; int *p = &d;", "not a constant"),
        ("dynamic int d; void f(void) { goto in; dynamic int d; in:; }", "jumps into the scope"),
        ("void f(void) { void g(void) { goto out; } out:; }", "in this nested function"),
        ("void f(void) { auto void g(void); g(); }", "never defined"),
        ("generic(T) T f(void); int g(void) { return f(); }", "cannot infer `T`"),
        ("generic(T) T f(T x) { return x; } int (*p)(int) = f;", "can only be called"),
        ("generic(T) T f(T x); generic(U) U f(U *x);", "differs from its earlier declaration"),
        ("generic(T) struct s { T x; }; struct s(int, int) x;", "takes 1 type"),
        ("generic(T) T x;", "can be generic"),
    ]);
}

#[test]
#[rustfmt::skip]
fn compiler_warns_about_suspicious_code() {
    assert_diagnostics("Warning", &[
        ("main() { return 0; }", "`main` has no type"),
        ("#pragma omp parallel", "unknown `#pragma omp parallel`"),
        ("#ifdef A && B\n#endif", "extra tokens at the end of `#ifdef`"),
        ("#if 0\n#else if 0\n#endif", "extra tokens at the end of `#else`"),
        ("char *s = \"what??!\";", "the trigraph `??!`"),
        ("int f(a) { return a; }", "`a` has no type"),
        ("int f(void) { return g(); } int g(void) { return 1; }", "called before it is declared"),
        ("int f(void) { return strlen(\"a\"); }", "called before it is declared"),
        ("int g(); int f(void) { return g(1); } int g(long x) { return x; }", "has no prototype"),
        ("int g() { return 0; } int f(void) { return g(1); }", "takes 0 arguments, not 1"),
        ("int *p = 0xFE00;", "expected `int *`, found `unsigned`"),
        ("long x; int *p = &x;", "expected `int *`, found `long *`"),
        ("int f(int *a, unsigned *b) { return a == b; }", "`int *` and `unsigned *`"),
        ("void *f(char *a, unsigned char *b) { return a ? a : b; }", "mismatched operand types"),
        ("int a[1] = {1, 2};", "excess initialiser"),
        ("char s[2] = \"abc\";", "is truncated"),
        ("int f(void) { return; }", "should return a value"),
        ("int *f(void) { int x = 1; return &x; }", "address of `x`"),
        ("void *f(void) { char text[4] = \"\"; return text; }", "address of `text`"),
        ("long a[3]; void f(void) { a[3] = 0; }", "out of bounds"),
        ("int f(void) { int a[3] = {0}; return a[-1]; }", "out of bounds"),
        ("char c[] = {\"a\"}; void f(void) { char d = \"a\"; }", "expected `char`, found `char *`"),
        ("int f(int a[9]) { return sizeof a; }", "is a pointer"),
        ("void f(int x) { x == 1; }", "has no effect"),
        ("int f(int x) { return 0 < x < 9; }", "the first comparison"),
        ("int f(int x) { return x & 1 == x; }", "higher precedence"),
        ("void f(unsigned i) { for (; i >= 0; i--) {} }", "never negative"),
        ("void f(int i) { while (i--); { f(i); } }", "whole body of the loop"),
        ("void f(void) { printf(\"9%\\n\"); }", "`%\\n` is not a conversion"),
        ("int f(int x) { return x << 16; }", "shifts by 16"),
        ("void f(char *s) { scanf(\"%d %s\", s); }", "`%s` has no argument"),
        ("void f(int x) { printf(\"%*d\", 1, 2, x); }", "no conversion for this argument"),
        ("void f(int x) { printf(\"%lld\", x); }", "`long long`, which is not supported"),
        ("void f(int x) { printf(\"%lu\", sizeof x); }", "`%lu` takes `unsigned long`"),
        ("int f(int n) { int sum; while (n--) sum = sum + n; return sum; }", "`sum` is used before"),
    ]);
}

#[test]
fn compiler_accepts_valid_code_without_warnings() {
    let sources = [
        "int mask = 0xFFFF, least = -32768; unsigned all = -1, big = 40000;",
        "int f(int x) { while ((x = x - 1)) {} for (;;) if (x) return 1; }",
        "int f(int x) { switch (x) { case 0: return 1; default: abort(); } }",
        "int f(int n) { int last; for (int i = 0; i < n; i++) { if (i) n -= last; last = i; } return n; }",
        "int f(void) { int x; scanf(\"%d %*d\", &x); return x + sizeof x; }",
        "int f(void) { int x; void set(void) { x = 1; } set(); return x; }",
        "void f(long l, float x, char *s) { printf(\"%5ld%% %.*f %s %p %c\", l, 2, x, s, s, *s); }",
        "int a[3]; int *f(void) { static int x; a[2] = 1; return a[0] ? &a[3] : &x; }",
        "int f(int a, int b) { while (a--); return a < 0 == b < 0 | !a == !b | (0 < a) < b; }",
        "#include <math.h>\nfloat (*single)(float) = sinf; double (*twice)(double) = sin;",
        "int dynamic, by_name; int generic(int typeof) { return typeof; }",
        "int f(char *, ...) __attribute__((const, format(printf, 1, 2),, aligned, aligned(1)));",
        "struct s { char a; long b; int c : 8, d : 8, e : 9, : 0, f : 9; } __attribute__((packed));",
        "#pragma pack(push, a, 1)\n#pragma pack(push)\n#pragma pack(pop, a)\nstruct s { int a : 9, b : 9; };",
        "#pragma GCC diagnostic push\n#pragma STDC FP_CONTRACT OFF\n#pragma",
        "typedef enum e level; enum e { LOW, HIGH };",
        "static int f(void); int f(void) { return 0; } extern int f(void);",
        "unsigned char a[] = \"a\"; signed char b[] = {\"b\"}; wchar_t c[] = L\"c\";",
        "int asm(int); int f(void) { asm(1); return 0; }",
        "int f(int x) { if (x) return 1; __builtin_unreachable(); } int g(void) { __builtin_trap(); }",
    ];
    for source in sources {
        assert_eq!(
            collect_messages(&format!("#include <stdio.h>\n#include <stdlib.h>\n{source}")),
            [""; 0],
            "{source}"
        );
    }
}
