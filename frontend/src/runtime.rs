//! The C library, embedded from `frontend/runtime/` as source text.
//!
//! The library is compiled with the program, so it uses the program's calling convention. As in an
//! archive, an index lists the symbols that each member defines, and unreferenced members are never
//! compiled.

/// One source file of the library.
#[derive(Debug)]
pub struct Member {
    /// The path under `frontend/runtime/`. The extension selects C or assembly.
    pub path: &'static str,
    /// The source text.
    pub text: &'static str,
    /// The external symbols that the member defines.
    pub symbols: &'static [&'static str],
}

/// Returns the text of the standard header `name`, as in `#include <name>`.
pub fn find_header(name: &str) -> Option<&'static str> {
    let (_, text) = HEADERS.iter().find(|(path, _)| *path == name)?;
    Some(text)
}

/// Returns the member that defines `symbol`.
pub fn find_defining_member(symbol: &str) -> Option<&'static Member> {
    MEMBERS.iter().find(|member| member.symbols.contains(&symbol))
}

/// Returns a help message if `name` is a common identifier or header that this library lacks.
pub fn explain_missing_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "int8_t" | "uint8_t" | "INT8_MIN" | "INT8_MAX" | "UINT8_MAX" | "__INT8_TYPE__"
        | "__UINT8_TYPE__" => {
            "no type has 8 bits, because the LC-3 addresses 16-bit words; use `uint_least8_t` or \
             `int_least8_t`, and `& 0xFF` where a value must wrap"
        }
        "int64_t" | "uint64_t" | "int_least64_t" | "uint_least64_t" | "INT64_MIN" | "INT64_MAX"
        | "UINT64_MAX" | "INT64_C" | "UINT64_C" | "__INT64_TYPE__" | "__UINT64_TYPE__" => {
            "no type has 64 bits on the LC-3; use `int32_t` or `uint32_t`"
        }
        "LLONG_MIN" | "LLONG_MAX" | "ULLONG_MAX" | "llabs" | "lldiv" | "atoll" | "strtoll"
        | "strtoull" | "llround" | "llrint" => {
            "there is no `long long`; use the counterpart for `long`, which has 32 bits"
        }
        "fopen" | "freopen" | "fclose" | "fseek" | "ftell" | "rewind" | "tmpfile" | "fcntl.h" => {
            "the LC-3 has no files; read `stdin`, which `lc3 run prog.c < FILE` redirects"
        }
        "signal" | "sleep" | "usleep" | "signal.h" | "unistd.h" | "pthread.h" | "windows.h" => {
            "the LC-3 has no operating system to offer it"
        }
        "getline" => "read a line with `fgets`",
        "alloca" | "alloca.h" => "declare a variable-length array instead",
        "random" | "srandom" | "drand48" => "use `rand` and `srand`",
        "string" => "C has no such type; text is an array of `char`",
        "iostream" | "cstdio" | "cstdlib" | "cstring" | "cmath" | "bits/stdc++.h" | "cin"
        | "cout" | "endl" | "using" | "class" => "that is C++, and this is C",
        "new" | "delete" => "that is C++; use `malloc` and `free`",
        "nullptr" | "null" => "the null pointer is `NULL`",
        "elif" | "elseif" => "write `else if`",
        "uint" => "write `unsigned`",
        "min" | "max" => "C has no such function for integers; write `a < b ? a : b`",
        "getch" | "getche" | "conio.h" => {
            "use `getchar` from <stdio.h>, which does not wait for a newline"
        }
        "itoa" | "ltoa" => "use `sprintf(text, \"%d\", value)`",
        "scanf_s" | "printf_s" | "sprintf_s" | "strcpy_s" | "strcat_s" => {
            "use the standard function, without `_s` and without any buffer size"
        }
        "bzero" => "use `memset`",
        "gettimeofday" | "localtime" | "strftime" | "ctime" | "sys/time.h" => {
            "the LC-3 has no clock; `lc3 run --stats` counts instructions"
        }
        "wchar.h" | "wctype.h" => "there is no wide-character library; a string holds UTF-8",
        "tgmath.h" => "use <math.h>, because all floating types have the same format",
        _ => return None,
    })
}

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../runtime/include/", $name)))),*]
    };
}

macro_rules! members {
    ($($path:literal => [$($symbol:ident)*])*) => {
        &[$(Member {
            path: $path,
            text: include_str!(concat!("../runtime/", $path)),
            symbols: &[$(stringify!($symbol)),*],
        }),*]
    };
}

static HEADERS: &[(&str, &str)] = headers! {
    "assert.h"
    "coroutine.h"
    "ctype.h"
    "errno.h"
    "float.h"
    "inttypes.h"
    "iso646.h"
    "lc3/binary32.h"
    "lc3/bindings.h"
    "lc3/builtins.h"
    "lc3/decimal.h"
    "lc3/format.h"
    "lc3/real.h"
    "lc3/runtime.h"
    "lc3/scan.h"
    "lc3/stack.h"
    "lc3/variants.h"
    "limits.h"
    "linkage.h"
    "locale.h"
    "malloc.h"
    "math.h"
    "memory.h"
    "setjmp.h"
    "stdalign.h"
    "stdarg.h"
    "stdbool.h"
    "stddef.h"
    "stdint.h"
    "stdio.h"
    "stdlib.h"
    "stdnoreturn.h"
    "string.h"
    "strings.h"
    "sys/types.h"
    "time.h"
};

/// Every member of the library.
pub static MEMBERS: &[Member] = members! {
    "builtins/bits.c" => [
        __builtin_popcount __builtin_popcountl __builtin_parity __builtin_parityl __builtin_clz
        __builtin_clzl __builtin_ctz __builtin_ctzl __builtin_ffs __builtin_ffsl __builtin_bswap16
        __builtin_bswap32
    ]
    "builtins/classify.c" => [
        __builtin_isnan __builtin_isinf __builtin_isfinite __builtin_isnormal __builtin_signbit
        __builtin_isgreater __builtin_isgreaterequal __builtin_isless __builtin_islessequal
        __builtin_islessgreater __builtin_isunordered
    ]
    "core/context.c" => [__context_init __context_switch]
    "core/divide.asm" => [__divide __divide_unsigned]
    "core/exit.c" => [exit _Exit abort __fail]
    "core/guard.c" => [__arm_guard __check_guard]
    "core/heap.c" => [__grow_heap]
    "core/jump.asm" => [__setjmp __longjmp __resume __swap_state]
    "core/jump.c" => [__unwind]
    "core/multiply.asm" => [__multiply]
    "core/overflow.c" => [
        __check_int_add __check_int_subtract __check_int_multiply __check_int_divide
        __check_long_add __check_long_subtract __check_long_multiply __check_long_divide
    ]
    "core/paging.asm" => [__stack_full __stack_return __pager_saved]
    "core/pins.c" => [__release_pins]
    "core/shift.asm" => [__shift_left __shift_right __shift_right_unsigned]
    "core/stack.c" => [
        __segment __lowest_pin __heap_end __coroutine_floor __main_stack __assembly_top __active
        __compute_stack_bottom __stack_set_limit __stack_grow __stack_leave_segment __stack_shrink
        __stack_allocate
    ]
    "core/start.asm" => [__start __exit __abort]
    "core/traps.asm" => [__get_stack_pointer __page_out __page_in __report_overflow]
    "float/add.c" => [__fadd __fsub __fcmp]
    "float/convert.c" => [__ultof __ltof __ftoul __ftol]
    "float/decimal.c" => [__decimal_trim __decimal_double __decimal_halve]
    "float/multiply.c" => [__fmul __fdiv]
    "float/number.c" => [__unpack_float __shift_significand_right __round_to_float]
    "float/pack.c" => [__pack_float]
    "float/parse.c" => [__scan_float strtof strtod strtold atof]
    "float/print.c" => [__print_float]
    "linkage/bindings.c" => [__bindings __swap_binding __release_binding __unbind __find_binding]
    "linkage/central_table.c" => [__table_key __swap_entry]
    "linkage/coroutine.c" => [co_create co_resume co_self co_done co_free]
    "linkage/display.c" => [__display]
    "linkage/search.c" => [__find_environment]
    "linkage/setjmp.c" => [__save_scope longjmp]
    "linkage/stubs.c" => [__static_link __stub __release_stub]
    "linkage/value_stacks.c" => [
        __value_stack_key __push_value __swap_stack_top __free_stack_node __pop_value
    ]
    "long/divide.c" => [__udiv32 __umod32 __sdiv32 __smod32]
    "long/multiply.c" => [__multiply_wide __mul32]
    "long/shift.c" => [__shl32 __lshr32 __ashr32]
    "math/auxiliary.c" => [remquo remainder ilogb logb scalbn scalbln nextafter nexttoward nan]
    "math/erf.c" => [erf erfc]
    "math/exact.c" => [
        __fpclassify __signbit fabs copysign fmin fmax fdim trunc floor ceil round lround rint
        nearbyint lrint modf frexp ldexp fmod
    ]
    "math/exponential.c" => [
        __real_from_int __real_exp __real_log exp exp2 log log2 log10 pow sinh cosh tanh
    ]
    "math/fma.c" => [fma]
    "math/gamma.c" => [lgamma tgamma]
    "math/long_double.c" => [
        fabsl truncl floorl ceill roundl rintl nearbyintl sqrtl cbrtl expl exp2l logl log2l log10l
        sinl cosl tanl asinl acosl atanl sinhl coshl tanhl copysignl fminl fmaxl fdiml fmodl hypotl
        powl atan2l modfl frexpl ldexpl lroundl lrintl expm1l log1pl logbl asinhl acoshl atanhl erfl
        erfcl lgammal tgammal remainderl nextafterl remquol ilogbl scalbnl scalblnl nexttowardl nanl
        fmal
    ]
    "math/near_zero.c" => [__real_log1p log1p expm1 asinh acosh atanh]
    "math/real.c" => [
        __real_from_parts __real_from_float __real_to_float __raise_domain_error __real_add __real_subtract __real_multiply
        __real_divide __real_series __sine_series __arctangent_series
    ]
    "math/root.c" => [sqrt __real_sqrt hypot cbrt]
    "math/single.c" => [
        fabsf truncf floorf ceilf roundf rintf nearbyintf sqrtf cbrtf expf exp2f logf log2f log10f
        sinf cosf tanf asinf acosf atanf sinhf coshf tanhf copysignf fminf fmaxf fdimf fmodf hypotf
        powf atan2f modff frexpf ldexpf lroundf lrintf expm1f log1pf logbf asinhf acoshf atanhf erff
        erfcf lgammaf tgammaf remainderf nextafterf remquof ilogbf scalbnf scalblnf nexttowardf nanf
        fmaf
    ]
    "math/trigonometric.c" => [sin cos tan atan2 atan asin acos]
    "stdio/format.c" => [__emit_text __emit_repeated __get_sign_prefix __begin_field __format]
    "stdio/input.c" => [getchar fgetc getc ungetc fgets gets fread feof ferror clearerr]
    "stdio/output.c" => [putchar puts fputc putc fputs fwrite fflush setbuf setvbuf]
    "stdio/plain.c" => [__printf_plain]
    "stdio/printf.c" => [vprintf vfprintf vsnprintf vsprintf printf fprintf snprintf sprintf]
    "stdio/scanf.c" => [vsscanf vscanf vfscanf sscanf scanf fscanf]
    "stdio/source.c" => [
        __peek_char __consume_char __accept_letter __accept_sign __accept_digit __skip_space
        __scan_integer
    ]
    "stdlib/atexit.c" => [atexit __run_exit_handlers]
    "stdlib/environment.c" => [getenv system setlocale]
    "stdlib/errno.c" => [errno strerror perror]
    "stdlib/integer.c" => [abs labs div ldiv]
    "stdlib/intmax.c" => [imaxabs imaxdiv strtoimax strtoumax wcstoimax wcstoumax]
    "stdlib/malloc.c" => [malloc free calloc realloc]
    "stdlib/multibyte.c" => [mblen mbtowc wctomb mbstowcs wcstombs]
    "stdlib/rand.c" => [rand srand]
    "stdlib/sort.c" => [qsort bsearch]
    "stdlib/strtol.c" => [strtoul strtol atol atoi]
    "stdlib/time.c" => [time clock difftime]
    "string/compare.c" => [strcmp strncmp strcoll strxfrm strncasecmp strcasecmp]
    "string/copy.c" => [strlen strnlen strcpy strncpy strcat strncat strndup strdup]
    "string/ctype.c" => [
        isdigit islower isupper isalpha isalnum isxdigit isblank isspace iscntrl isprint isgraph
        ispunct isascii tolower toupper
    ]
    "string/memory.c" => [memcpy memmove memset memcmp memchr]
    "string/search.c" => [strchr strrchr strstr strspn strcspn strpbrk strtok_r strtok]
};

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::ir::Binding;

    #[test]
    fn member_index_matches_definitions() {
        for member in MEMBERS.iter().filter(|member| member.path.ends_with(".c")) {
            let module = crate::c::compile_for_test(member.text);
            let functions = module.functions.iter().map(|function| function.symbol);
            let defined: BTreeSet<_> = functions
                .chain(module.data.iter().map(|data| data.symbol))
                .filter(|&symbol| module[symbol].binding != Binding::Internal)
                .map(|symbol| module[symbol].name.as_str())
                .collect();
            assert_eq!(defined, member.symbols.iter().copied().collect(), "{}", member.path);
        }
    }
}
