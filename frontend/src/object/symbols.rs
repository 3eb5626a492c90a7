//! The names by which version-1 objects refer to the runtime's internal symbols.
//!
//! Compiled code refers to these symbols implicitly: either the compiler emits the reference, or a
//! macro in a standard header expands to it. The runtime may rename the symbols, but must keep
//! their signatures and data layouts. Arithmetic helpers are not listed, because an object
//! identifies them by [`super::schema::Helper`].

use super::schema::{Binding, Module};
use crate::abi::symbols;

/// Pairs of the name in an object and the current name in the runtime.
const RUNTIME_SYMBOLS: [(&str, &str); 25] = [
    ("__bindings", symbols::BINDINGS),
    ("__check_int_add", symbols::CHECK_INT_OVERFLOW[0]),
    ("__check_int_subtract", symbols::CHECK_INT_OVERFLOW[1]),
    ("__check_int_multiply", symbols::CHECK_INT_OVERFLOW[2]),
    ("__check_int_divide", symbols::CHECK_INT_OVERFLOW[3]),
    ("__check_long_add", symbols::CHECK_LONG_OVERFLOW[0]),
    ("__check_long_subtract", symbols::CHECK_LONG_OVERFLOW[1]),
    ("__check_long_multiply", symbols::CHECK_LONG_OVERFLOW[2]),
    ("__check_long_divide", symbols::CHECK_LONG_OVERFLOW[3]),
    ("__display", symbols::DISPLAY),
    ("__fail", symbols::FAIL),
    ("__find_binding", symbols::FIND_BINDING),
    ("__find_environment", symbols::FIND_ENVIRONMENT),
    ("__fpclassify", "__fpclassify"),
    ("__pop_value", symbols::POP_VALUE),
    ("__print_float", symbols::PRINT_FLOAT),
    ("__push_value", symbols::PUSH_VALUE),
    ("__save_scope", "__save_scope"),
    ("__scan_float", symbols::SCAN_FLOAT),
    ("__setjmp", symbols::SETJMP),
    ("__signbit", "__signbit"),
    ("__static_link", symbols::STATIC_LINK),
    ("__stub", symbols::CREATE_TRAMPOLINE),
    ("__table_key", symbols::TABLE_KEY),
    ("__unbind", symbols::UNBIND),
];

/// Renames the runtime symbols in `module` from their stored names to their current names.
pub fn apply_current_names(module: &mut Module) {
    rename_symbols(module, &RUNTIME_SYMBOLS);
}

/// Renames the runtime symbols in `module` from their current names to their stored names.
pub fn apply_stored_names(module: &mut Module) {
    rename_symbols(module, &RUNTIME_SYMBOLS.map(|(stored, current)| (current, stored)));
}

fn rename_symbols(module: &mut Module, renames: &[(&str, &str)]) {
    for symbol in &mut module.symbols {
        if !matches!(symbol.binding, Binding::Internal)
            && let Some((_, new_name)) = renames.iter().find(|(name, _)| *name == symbol.name)
        {
            symbol.name = new_name.to_string();
        }
    }
}
