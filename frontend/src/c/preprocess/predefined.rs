//! gcc's predefined macros for types and limits, and its built-ins that are expressible as macros.
//!
//! A definition is parsed only where its name occurs, so other programs do not pay for it.
//! `__GNUC__` is not defined, because it would select code that needs all of gcc's extensions.

/// Returns the text that follows `name` in its `#define`, if `name` is predefined.
pub fn find_predefined_macro(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("__")?;
    if let Some(builtin) = name.strip_prefix("builtin_") {
        return find_builtin(builtin);
    }
    let name = name.strip_suffix("__")?;
    match name.split_once('_')? {
        ("FLT" | "DBL" | "LDBL", property) => find_float_property(property),
        _ => find_integer_property(name),
    }
}

fn find_builtin(name: &str) -> Option<&'static str> {
    Some(match name {
        "inf" | "huge_val" => "() (1.0 / 0.0)",
        "inff" | "huge_valf" => "() (1.0F / 0.0F)",
        "infl" | "huge_vall" => "() (1.0L / 0.0L)",
        "nan" => "(payload) (0.0 / 0.0)",
        "nanf" => "(payload) (0.0F / 0.0F)",
        "nanl" => "(payload) (0.0L / 0.0L)",
        "prefetch" => "(address, ...) ((void)(address))",
        "unreachable" => "() __builtin_abort()",
        _ => return None,
    })
}

fn find_float_property(property: &str) -> Option<&'static str> {
    Some(match property {
        "RADIX" => " 2",
        "EVAL_METHOD" => " 0",
        "MANT_DIG" => " 24",
        "DIG" => " 6",
        "DECIMAL_DIG" => " 9",
        "MIN_EXP" => " (-125)",
        "MAX_EXP" => " 128",
        "MIN_10_EXP" => " (-37)",
        "MAX_10_EXP" => " 38",
        "MIN" => " 0x1p-126F",
        "MAX" => " 0x1.FFFFFEp127F",
        "EPSILON" => " 0x1p-23F",
        "DENORM_MIN" => " 0x1p-149F",
        "HAS_DENORM" | "HAS_INFINITY" | "HAS_QUIET_NAN" => " 1",
        _ => return None,
    })
}

fn find_integer_property(name: &str) -> Option<&'static str> {
    Some(match name {
        "CHAR_BIT" => " 16",
        "BIGGEST_ALIGNMENT" => " 1",
        "SIZEOF_SHORT" | "SIZEOF_INT" | "SIZEOF_POINTER" | "SIZEOF_SIZE_T" | "SIZEOF_PTRDIFF_T"
        | "SIZEOF_WCHAR_T" | "SIZEOF_WINT_T" => " 1",
        "SIZEOF_LONG" | "SIZEOF_FLOAT" | "SIZEOF_DOUBLE" | "SIZEOF_LONG_DOUBLE" => " 2",
        "BYTE_ORDER" | "FLOAT_WORD_ORDER" | "ORDER_LITTLE_ENDIAN" => " 1234",
        "ORDER_BIG_ENDIAN" => " 4321",
        "ORDER_PDP_ENDIAN" => " 3412",
        "WCHAR_MIN" => " (-32767 - 1)",
        _ => {
            let (prefix, property) = name.rsplit_once('_')?;
            let (ty, max, width) = find_integer_type(prefix)?;
            match property {
                "TYPE" => ty,
                "MAX" => max,
                "WIDTH" => width,
                _ => return None,
            }
        }
    })
}

/// Returns the spelling, maximum and width of the type whose macros start with `prefix`.
fn find_integer_type(prefix: &str) -> Option<(&'static str, &'static str, &'static str)> {
    Some(match prefix {
        "SCHAR" | "INT_LEAST8" => (" signed char", " 32767", " 16"),
        "UINT_LEAST8" => (" unsigned char", " 65535U", " 16"),
        "SHRT" => (" short", " 32767", " 16"),
        "INT" | "INT16" | "INT_LEAST16" | "INT_FAST8" | "INT_FAST16" | "INTPTR" | "PTRDIFF"
        | "WCHAR" | "WINT" => (" int", " 32767", " 16"),
        "UINT16" | "UINT_LEAST16" | "UINT_FAST8" | "UINT_FAST16" | "UINTPTR" | "SIZE" => {
            (" unsigned int", " 65535U", " 16")
        }
        "LONG" | "INT32" | "INT_LEAST32" | "INT_FAST32" | "INTMAX" => {
            (" long int", " 2147483647L", " 32")
        }
        "UINT32" | "UINT_LEAST32" | "UINT_FAST32" | "UINTMAX" => {
            (" long unsigned int", " 4294967295UL", " 32")
        }
        _ => return None,
    })
}
