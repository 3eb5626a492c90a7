//! Relocatable objects: the unoptimized IR of one translation unit, with its calling convention.
//!
//! Code is generated at link time, so an object contains no machine code. A file has three lines:
//! the format name and version, a checksum of the third line, and the unit as JSON.
//!
//! The JSON is defined by [`schema`], not by the IR types, so that the IR and the runtime's
//! internal names can change without invalidating existing objects. `tests/released` contains
//! objects from release 0.1.0 that cover the whole schema.

mod convert;
mod schema;
mod symbols;

use self::convert::ConvertFrom;
use crate::abi::Convention;
use crate::ir::Module;

const MAGIC: &str = "lc3jit object, version ";
const VERSION: u32 = 1;

/// A compiled C file.
#[derive(Clone, Debug)]
pub struct Object {
    pub(crate) convention: Convention,
    pub(crate) module: Module,
}

/// An error in reading an object.
#[derive(Debug, thiserror::Error)]
pub enum ObjectError {
    /// The input does not start with an object header.
    #[error("it is not an object from `lc3 cc -c`")]
    NotAnObject,
    /// The object has an unsupported format version.
    #[error(
        "it is an object of version {0}, and this release reads version {VERSION}; compile it again"
    )]
    Version(u32),
    /// The object is truncated, modified or malformed.
    #[error("the object is damaged ({0}); compile it again")]
    Corrupt(String),
}

impl Object {
    /// Returns true if `bytes` starts with the header of an object of any version.
    pub fn has_header(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC.as_bytes())
    }

    /// Returns the contents of the object file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut stored = schema::Object::convert_from(self.clone());
        symbols::apply_stored_names(&mut stored.module);
        let json = serde_json::to_string(&stored).expect("the schema is representable as JSON");
        format!("{MAGIC}{VERSION}\n{}\n{json}\n", compute_checksum(json.as_bytes())).into_bytes()
    }

    /// Parses and verifies the contents of an object file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ObjectError> {
        let rest = bytes.strip_prefix(MAGIC.as_bytes()).ok_or(ObjectError::NotAnObject)?;
        let mut lines = rest.splitn(3, |&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let [version, checksum, json] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        match std::str::from_utf8(version).ok().and_then(|version| version.parse().ok()) {
            Some(VERSION) if checksum == compute_checksum(json).as_bytes() => Self::from_json(json),
            Some(VERSION) | None => Err(ObjectError::Corrupt("wrong checksum".into())),
            Some(other) => Err(ObjectError::Version(other)),
        }
    }

    /// Parses and verifies the JSON line of an object file, without its header and checksum.
    pub fn from_json(json: &[u8]) -> Result<Self, ObjectError> {
        let mut stored: schema::Object = serde_json::from_slice(json)
            .map_err(|error| ObjectError::Corrupt(error.to_string()))?;
        symbols::apply_current_names(&mut stored.module);
        let mut object = Self::convert_from(stored);
        object.module.verify().map_err(ObjectError::Corrupt)?;
        Ok(object)
    }
}

/// Returns the 64-bit FNV-1a hash of `bytes` in hexadecimal. Unlike the standard library's hash, it
/// is the same in every Rust release.
fn compute_checksum(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    format!("{:016x}", bytes.iter().fold(0xCBF2_9CE4_8422_2325, step))
}
