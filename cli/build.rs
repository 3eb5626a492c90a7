//! Sets the linker options of `lc3`.
//!
//! On GNU/Linux it is linked at a fixed address, because relocating a position-independent binary
//! of this size is a significant part of a short run. The addresses of the stack, the heap and the
//! code arena are still randomized.
//!
//! On Windows the main thread's stack, 1 MiB by default, gets the size that it has on Unix.

use std::env;

const STACK_BYTES: usize = 8 << 20;

fn main() {
    let has_cfg_value = |name: &str, value: &str| {
        env::var(name).is_ok_and(|values| values.split(',').any(|item| item == value))
    };
    if has_cfg_value("CARGO_CFG_TARGET_OS", "linux")
        && has_cfg_value("CARGO_CFG_TARGET_ENV", "gnu")
        && !has_cfg_value("CARGO_CFG_TARGET_FEATURE", "crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if has_cfg_value("CARGO_CFG_TARGET_OS", "windows") {
        let is_msvc = has_cfg_value("CARGO_CFG_TARGET_ENV", "msvc");
        let option = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={option}{STACK_BYTES}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
