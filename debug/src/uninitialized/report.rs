//! A use of an uninitialized value, and its diagnostic.

use lc3_frontend::diagnostic::Diagnostic;
use lc3_interp::Addr;

use super::UninitializedSource;
use crate::index::ProgramIndex;

/// An instruction whose effect depends on a value that nothing has set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UninitializedUse {
    /// What depends on the value.
    pub kind: UseKind,
    /// The address of the instruction.
    pub pc: Addr,
    /// Where the value came from.
    pub source: UninitializedSource,
}

/// The kind of an [`UninitializedUse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UseKind {
    /// The direction of a conditional branch.
    Branch,
    /// The address of a load, a store or a jump.
    Address,
    /// A character, a string, a value written to a device, or an exit status.
    Output,
}

impl UninitializedUse {
    /// Returns the diagnostic. If the instruction is in the C library, `library_call` is the
    /// address of the user's call, at which the use is reported.
    pub fn diagnostic(&self, index: &ProgramIndex, library_call: Option<Addr>) -> Diagnostic {
        let subject = match self.kind {
            UseKind::Branch => "a branch",
            UseKind::Address => "an address",
            UseKind::Output => "the output",
        };
        let source = match self.source {
            UninitializedSource::Register(reg) => reg.to_string(),
            UninitializedSource::Conditions => "the condition codes".to_owned(),
            UninitializedSource::Word { address, .. } => {
                format!("the word at {}", index.format_address(address))
            }
        };
        let span = index.span_at(library_call.unwrap_or(self.pc));
        let location = index.format_address(self.pc);
        let message = format!("{subject} at {location} depends on {source}, which nothing has set");
        let diagnostic = Diagnostic::error(span, message);
        match self.source {
            UninitializedSource::Word { read_by, .. } => {
                let read = index.span_at(read_by).filter(|_| !index.is_runtime(read_by));
                match read.filter(|&read| Some(read) != span) {
                    Some(read) => diagnostic.secondary(read, "the word is read here"),
                    None => diagnostic,
                }
                .help("store a value before the first read; `.BLKW`, local variables and `malloc` do not clear memory")
            }
            UninitializedSource::Register(reg) => diagnostic
                .help(format!("set {reg} before its first use; `AND {reg}, {reg}, #0` clears it")),
            UninitializedSource::Conditions => {
                diagnostic.help("only ADD, AND, NOT and loads set the condition codes")
            }
        }
    }
}
