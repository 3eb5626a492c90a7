//! Exit statuses that the command adds to those of a guest program.

/// A file could not be read, built or written.
pub const FAILURE: u8 = 1;
/// The command line is invalid.
pub const USAGE: u8 = 2;
/// A submission failed a test.
pub const TEST_FAILURE: u8 = 3;
/// The engine and the reference interpreter differ.
pub const MISMATCH: u8 = 123;
/// The subroutine of `--call` halted instead of returning.
pub const DID_NOT_RETURN: u8 = 125;
/// Standard output is a closed pipe. A shell reports this status for SIGPIPE.
pub const BROKEN_PIPE: u8 = 141;
