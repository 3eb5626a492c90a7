//! Selection and configuration of the host ISA. The rest of the crate is ISA-independent.

use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};

/// Gives a function or a function pointer type the calling convention between Rust and native code.
/// On x86-64 that is System V, on Windows too, so that the baseline compiler has only one.
#[cfg(target_arch = "x86_64")]
macro_rules! extern_native {
    (unsafe fn $($rest:tt)*) => { unsafe extern "sysv64" fn $($rest)* };
    ($(#[$meta:meta])* fn $($rest:tt)*) => { $(#[$meta])* extern "sysv64" fn $($rest)* };
}
#[cfg(not(target_arch = "x86_64"))]
macro_rules! extern_native {
    (unsafe fn $($rest:tt)*) => { unsafe extern "C" fn $($rest)* };
    ($(#[$meta:meta])* fn $($rest:tt)*) => { $(#[$meta])* extern "C" fn $($rest)* };
}
pub(crate) use extern_native;

/// Returns the calling convention of [`extern_native`] on `isa`.
pub fn get_native_call_conv(isa: &dyn TargetIsa) -> CallConv {
    match isa.default_call_conv() {
        CallConv::WindowsFastcall if isa.name() == "x64" => CallConv::SystemV,
        call_conv => call_conv,
    }
}

/// Returns Cranelift's back end for the host, or an error message if the host is unsupported.
pub fn native_isa() -> Result<OwnedTargetIsa, String> {
    if cfg!(any(target_endian = "big", not(target_pointer_width = "64"))) {
        return Err("the translator needs a 64-bit little-endian host".to_owned());
    }
    configure_isa(
        cranelift_native::builder()
            .map_err(|reason| format!("Cranelift does not support this host: {reason}"))?,
    )
}

/// Configures the back end in `builder` for the code that this crate emits.
pub fn configure_isa(builder: isa::Builder) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    let settings = [
        // The trees are already optimized, so Cranelift's optimizer would only add compile time.
        ("opt_level", "none"),
        // Required by tail calls on x86-64.
        ("preserve_frame_pointers", "true"),
        // Windows commits a stack one guard page at a time, so a large frame must touch each page.
        // The probes are inline, because native code has no relocations.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
    ];
    for (name, value) in settings {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    builder.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}
