//! The kinds of linkage violation, and their diagnostics.

use lc3_frontend::diagnostic::Diagnostic;
use lc3_frontend::text::pluralize;
use lc3_interp::{Addr, Instruction, Reg};

use crate::index::{ProgramIndex, WordKind};

/// A violation of the rules of subroutine linkage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The rule that was violated.
    pub kind: ViolationKind,
    /// The address of the instruction that caused the violation.
    pub faulting_instruction: Addr,
    /// The entry address of the affected subroutine.
    pub subroutine: Addr,
    /// The address of the instruction at which the violation was detected.
    pub detected_at: Addr,
    /// The instruction count on entry to the affected call.
    pub(crate) entry_time: u64,
    /// The instruction count after that call's return, or `u64::MAX` if it has not returned.
    pub(crate) return_time: u64,
}

/// The kind of a [`Violation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// RET outside any call.
    NoCall,
    /// R7 was overwritten, and not restored.
    LinkLost {
        /// The instruction that saved R7, if there is one.
        saved_by: Option<Addr>,
    },
    /// R7 was loaded from the stack, but had not been saved.
    NeverSaved,
    /// The word in which a register was saved was overwritten.
    Overwritten {
        /// The saved register.
        reg: Reg,
        /// The address of the word.
        word: Addr,
    },
    /// R7 was saved at one address and restored from another.
    WrongWord {
        /// The address at which R7 was saved.
        saved: Addr,
        /// The address from which R7 was loaded.
        loaded: Addr,
        /// The instruction that saved R7.
        saved_by: Addr,
    },
    /// R6 was set from R5 with the wrong offset, so R7 was loaded from the wrong word.
    WrongFrame {
        /// The actual value of R6 minus the expected one.
        off_by: i16,
    },
    /// A subroutine's pushes and pops did not match, so R7 was loaded from the wrong word.
    Unbalanced {
        /// The actual value of R6 minus the expected one.
        off_by: i16,
    },
    /// A subroutine returned with the wrong R6.
    StackOffset {
        /// The actual value of R6 minus the expected one.
        off_by: i16,
        /// The actual value of R6.
        top: Addr,
    },
    /// Arguments or results were left on the stack, so a register was restored from the wrong word.
    IncompletePop {
        /// The register.
        reg: Reg,
        /// The number of words left on the stack.
        word_count: i16,
        /// The instruction that restored the register.
        restored_by: Addr,
    },
    /// A subroutine branched to its own entry instead of calling it.
    BranchToEntry,
    /// A subroutine returned without restoring this register.
    NotRestored(Reg),
    /// The stack grew into code or data.
    StackCollision {
        /// The address that was overwritten.
        into: Addr,
    },
}

/// Formats the R6 offset `off_by`, as in `R6 2 words too low`.
fn format_sp_error(off_by: i16) -> String {
    format!(
        "R6 {} too {}",
        pluralize(off_by.unsigned_abs().into(), "word"),
        if off_by < 0 { "low" } else { "high" }
    )
}

impl Violation {
    /// Returns a violation of `kind` that `faulting_instruction` caused in a call of `subroutine`,
    /// and that was detected at the instruction `detected_at`.
    pub fn new(
        kind: ViolationKind,
        faulting_instruction: Addr,
        subroutine: Addr,
        detected_at: Addr,
    ) -> Self {
        Self {
            kind,
            faulting_instruction,
            subroutine,
            detected_at,
            entry_time: 0,
            return_time: u64::MAX,
        }
    }

    /// Returns the diagnostic, with source spans where they are available.
    pub fn diagnostic(&self, index: &ProgramIndex) -> Diagnostic {
        let (message, label, help) = self.describe_violation(index);
        let diagnostic = Diagnostic::error(index.span_at(self.faulting_instruction), message);
        let mut diagnostic = match diagnostic.span {
            Some(_) => diagnostic.label(label),
            None => diagnostic
                .note(format!("{}: {label}", index.format_address(self.faulting_instruction))),
        };
        let name = index.get_subroutine_name(self.subroutine);
        let saved = match self.kind {
            ViolationKind::LinkLost { saved_by: Some(pc) }
            | ViolationKind::WrongWord { saved_by: pc, .. } => {
                Some((pc, "R7 was saved here".to_owned()))
            }
            ViolationKind::IncompletePop { reg, restored_by, .. } => {
                Some((restored_by, format!("this loads {reg} from another register's word")))
            }
            _ => None,
        };
        let detected_at = (self.detected_at != self.faulting_instruction)
            .then(|| (self.detected_at, format!("`{name}` returns here")));
        for (pc, text) in saved.into_iter().chain(detected_at) {
            diagnostic = match index.span_at(pc) {
                Some(span) => diagnostic.secondary(span, text),
                None => diagnostic.note(format!("{}: {text}", index.format_address(pc))),
            };
        }
        diagnostic.help(help)
    }

    /// Returns the message, the label of the faulting instruction, and the help text.
    fn describe_violation(&self, index: &ProgramIndex) -> (String, String, &'static str) {
        const BALANCE_HELP: &str =
            "on every path, pop exactly what was pushed, arguments and results included";
        let name = index.get_subroutine_name(self.subroutine);
        let format_imbalance = |off_by| {
            format!("`{name}` has {} when it restores its return address", format_sp_error(off_by))
        };
        match self.kind {
            ViolationKind::NoCall => (
                "RET with no call to return from".to_owned(),
                "R7 holds no return address".to_owned(),
                "enter a subroutine with JSR, not by a branch or by falling through into it, and end the program with HALT",
            ),
            ViolationKind::LinkLost { saved_by } => {
                let subject = match index.instruction_at(self.faulting_instruction) {
                    Instruction::Jsr { .. } | Instruction::Jsrr { .. } => "this call",
                    Instruction::Trap { .. } => "in the second edition, this trap",
                    _ => "this",
                };
                let (fault, help) = match saved_by {
                    Some(_) => ("is saved but never restored", "load R7 again before RET"),
                    None => (
                        "is overwritten",
                        "save R7 before this line, and restore it between here and RET",
                    ),
                };
                (
                    format!("`{name}` does not preserve its return address: R7 {fault}"),
                    format!("{subject} overwrites R7"),
                    help,
                )
            }
            ViolationKind::NeverSaved => (
                format!(
                    "`{name}` does not preserve its return address: R7 is loaded but was never saved"
                ),
                "this overwrites R7".to_owned(),
                "store R7 in this word on entry",
            ),
            ViolationKind::Overwritten { reg, word } => {
                let description = if reg == Reg::R7 {
                    "saved return address (R7)".to_owned()
                } else {
                    format!("saved {reg}")
                };
                let help = match index.instruction_at(self.faulting_instruction) {
                    _ if index.is_compiled(self.faulting_instruction) => {
                        "look for an out-of-bounds access to a local variable"
                    }
                    Instruction::St { .. } => {
                        "a nested or recursive call reuses this word; save R7 on the stack instead"
                    }
                    _ => "move R6 down before each push, and check this store's offset",
                };
                let label = format!("this overwrites it, at {}", index.format_address(word));
                (format!("the {description} of `{name}` is overwritten"), label, help)
            }
            ViolationKind::WrongWord { saved, loaded, .. } => (
                format!("`{name}` restores R7 from the wrong word"),
                format!(
                    "this reads {}, but R7 was saved at {}",
                    index.format_address(loaded),
                    index.format_address(saved)
                ),
                "restore each register from where it was saved; pop in the opposite order to the pushes",
            ),
            ViolationKind::WrongFrame { off_by } => (
                format_imbalance(off_by),
                "this sets R6 to the wrong address".to_owned(),
                "set R5 from R6 on entry, keep it, and undo exactly that offset here",
            ),
            ViolationKind::Unbalanced { off_by } => (
                format_imbalance(off_by),
                if off_by < 0 {
                    "what this pushes is never popped"
                } else {
                    "this pops more than was pushed"
                }
                .to_owned(),
                BALANCE_HELP,
            ),
            ViolationKind::StackOffset { off_by, .. } => (
                format!("`{name}` returns with {}", format_sp_error(off_by)),
                match index.instruction_at(self.faulting_instruction) {
                    _ if off_by < 0 => "R6 is not restored after this",
                    Instruction::Str { .. } => {
                        "this word is popped, but no space was allocated for it"
                    }
                    _ => "this pops too much",
                }
                .to_owned(),
                BALANCE_HELP,
            ),
            ViolationKind::IncompletePop { reg, word_count, .. } => (
                format!("`{name}` has {} when it restores {reg}", format_sp_error(-word_count)),
                format!(
                    "this leaves {} of a call on the stack",
                    pluralize(word_count.unsigned_abs().into(), "word")
                ),
                BALANCE_HELP,
            ),
            ViolationKind::BranchToEntry => (
                format!("`{name}` branches to its own entry while its frame is on the stack"),
                "this does not set a return address".to_owned(),
                "make a recursive call with JSR; for a loop, branch to a label after the entry code",
            ),
            ViolationKind::NotRestored(reg) => (
                format!("`{name}` does not restore {reg}"),
                format!("this changes {reg}"),
                "save the register on entry, and restore it before RET",
            ),
            ViolationKind::StackCollision { into } => self.describe_collision(index, into),
        }
    }

    fn describe_collision(
        &self,
        index: &ProgramIndex,
        into: Addr,
    ) -> (String, String, &'static str) {
        const STACK_SPACE_HELP: &str = "check the recursion's base case, and that R6 starts at the high end of enough free memory";
        let (description, help) = match index.word_kind_at(into) {
            WordKind::Code => ("code", STACK_SPACE_HELP),
            WordKind::Data => ("data", STACK_SPACE_HELP),
            WordKind::Unknown => ("the program", STACK_SPACE_HELP),
            WordKind::Empty => {
                ("the device registers", "set R6 before the first push, to xFE00 for example")
            }
        };
        (
            format!("the stack grows into {description}"),
            format!("this overwrites {}", index.format_address(into)),
            help,
        )
    }
}
