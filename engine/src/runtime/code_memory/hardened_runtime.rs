//! Detects a macOS process that must not run generated code.
//!
//! Under the hardened runtime, `mprotect` can make a page executable, but the kernel kills the
//! process when it runs that page, unless the main executable has an entitlement for unsigned
//! code. Such a process must interpret. Cargo's own builds do not use the hardened runtime.

/// The entitlements that each allow unsigned code outside a `MAP_JIT` mapping.
const ENTITLEMENTS: [&str; 2] = [
    "com.apple.security.cs.allow-unsigned-executable-memory",
    "com.apple.security.cs.disable-executable-page-protection",
];

/// Returns an error if this process has the hardened runtime and none of [`ENTITLEMENTS`].
#[cfg(target_os = "macos")]
pub fn check_unsigned_code_is_allowed() -> std::io::Result<()> {
    use std::ffi::{c_int, c_uint};

    // From XNU's `bsd/sys/codesign.h` and `osfmk/kern/cs_blobs.h`.
    const CS_OPS_STATUS: c_uint = 0;
    const CS_OPS_ENTITLEMENTS_BLOB: c_uint = 7;
    const CS_RUNTIME: u32 = 0x1_0000;
    const MAX_ENTITLEMENTS_BYTES: usize = 1 << 16;
    unsafe extern "C" {
        fn csops(pid: c_int, operation: c_uint, buffer: *mut u8, size: usize) -> c_int;
    }
    // A failed query leaves its buffer zeroed: no flags, or no entitlements.
    let query_signature = |operation, buffer: &mut [u8]| {
        let pid = std::process::id().cast_signed();
        // SAFETY: both operations only write to `buffer`, and at most `buffer.len()` bytes.
        unsafe { csops(pid, operation, buffer.as_mut_ptr(), buffer.len()) };
    };

    let mut flags = [0; size_of::<u32>()];
    query_signature(CS_OPS_STATUS, &mut flags);
    if u32::from_ne_bytes(flags) & CS_RUNTIME == 0 {
        return Ok(());
    }
    let mut property_list = vec![0; MAX_ENTITLEMENTS_BYTES];
    query_signature(CS_OPS_ENTITLEMENTS_BLOB, &mut property_list);
    if has_entitlement(&property_list) {
        return Ok(());
    }
    Err(std::io::Error::other(format!("the hardened runtime requires {}", ENTITLEMENTS[0])))
}

/// Returns true if one of [`ENTITLEMENTS`] is true in the XML `property_list`.
fn has_entitlement(property_list: &[u8]) -> bool {
    let text: String = String::from_utf8_lossy(property_list).split_whitespace().collect();
    ENTITLEMENTS.iter().any(|name| text.contains(&format!("<key>{name}</key><true")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_entitlement_requires_true_value_for_unsigned_code() {
        let check = |name: &str, value: &str| {
            let text = format!("<dict>\n\t<key>{name}</key>\n\t<{value}/>\n</dict>\0");
            has_entitlement(&[b"\xFA\xDE\x71\x71", text.as_bytes()].concat())
        };
        assert!(ENTITLEMENTS.iter().all(|name| check(name, "true") && !check(name, "false")));
        assert!(!check("com.apple.security.cs.allow-jit", "true"));
    }
}
