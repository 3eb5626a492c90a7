//! The diagnostic for a stopped run.

use std::sync::Arc;

use lc3_debug::{ProgramIndex, ends_in_ret};
use lc3_frontend::text::format_thousands;
use lc3_interp::MCR;

use crate::pins::explain_pinned_frames;
use crate::{
    Addr, Backtrace, Diagnostic, Edition, Fault, Instruction, Machine, Program, Reg, Severity,
    Stop, Trap,
};

/// Returns an error with the reason for `stop`, the source location and a hint. For [`Stop::Halt`],
/// returns only the edition warning, if it applies.
pub(crate) fn diagnose_stop(
    stop: Stop,
    program: &Arc<Program>,
    machine: &Machine,
    backtrace: Option<&Backtrace>,
) -> Option<Diagnostic> {
    if let Stop::Halt { .. } = stop {
        return diagnose_edition_mismatch(program, machine);
    }
    let diagnostic = describe_stop(stop, program, machine, backtrace);
    Some(match find_hint(stop, program, machine) {
        Some(hint) => diagnostic.help(hint),
        None => diagnostic,
    })
}

/// Returns the diagnostics for a `stop` whose likely `cause` is an earlier linkage violation. They
/// are warnings if the machine halted.
pub(crate) fn diagnose_violation(
    stop: Stop,
    program: &Program,
    machine: &Machine,
    mut cause: Diagnostic,
) -> [Diagnostic; 2] {
    if let Stop::Halt { .. } = stop {
        cause.severity = Severity::Warning;
        return [diagnose_halting_push(program, machine), cause];
    }
    let diagnostic = describe_stop(stop, program, machine, None);
    // A trap routine of the wrong edition precedes any violation that it causes.
    match find_hint(stop, program, machine).filter(|_| machine.open_trap().is_some()) {
        Some(hint) => [diagnostic.help(hint), cause],
        None => [diagnostic.note("the likely cause follows"), cause],
    }
}

/// Returns the base register if `machine` halted because of a store to the MCR through R5 or R6.
pub(crate) fn find_stack_store_to_mcr(stop: Stop, machine: &Machine) -> Option<Reg> {
    let last_instruction = Instruction::decode(machine.memory[machine.cpu.pc.offset(-1)]);
    match (stop, last_instruction) {
        (Stop::Halt { .. }, Instruction::Str { base: base @ (Reg::R5 | Reg::R6), offset, .. }) => {
            (Addr(machine.cpu[base]).offset(offset) == MCR).then_some(base)
        }
        _ => None,
    }
}

/// Returns the warning for a `machine` that has just halted because a push cleared the MCR.
pub(crate) fn diagnose_halting_push(program: &Program, machine: &Machine) -> Diagnostic {
    let push = machine.cpu.pc.offset(-1);
    let message = format!("a stack push halted the machine at {}", program.describe(push));
    Diagnostic::warning(program.lines.span_at(push), message)
        .note(format!("it cleared the machine control register, at {MCR}"))
}

/// Returns an error with the reason for `stop` and the source location.
fn describe_stop(
    stop: Stop,
    program: &Program,
    machine: &Machine,
    backtrace: Option<&Backtrace>,
) -> Diagnostic {
    let (instruction_count, cause) = (machine.instructions, format_cause(stop, machine, backtrace));
    let address = if stop == Stop::Overflow { machine.overflow().0 } else { machine.cpu.pc };
    let location = program.describe(address);
    let plural = if instruction_count == 1 { "" } else { "s" };
    let message = format!("{cause} at {location}, after {instruction_count} instruction{plural}");
    // A stop in the runtime library is reported at the call in the user's code.
    let find_user_span = |address| {
        let span = program.lines.span_at(address);
        span.filter(|span| !program.debug.library_files.contains(&span.file))
    };
    let span = find_user_span(address).or_else(|| find_user_span(backtrace?.library_call()?));
    let mut diagnostic = Diagnostic::error(span, message);
    if stop == Stop::Overflow {
        let (reason, word_count) = (machine.overflow().1, machine.paged().words());
        diagnostic =
            diagnostic.note(format!("{reason}; {word_count} words of stack are paged out"));
        diagnostic = explain_pinned_frames(diagnostic, program, machine);
    }
    diagnostic
}

/// Returns a warning if `machine` halted inside a trap routine that ends in RET. In the third
/// edition that RET jumps to an arbitrary address, from which execution often reaches a HALT.
fn diagnose_edition_mismatch(program: &Arc<Program>, machine: &Machine) -> Option<Diagnostic> {
    let trap = machine.open_trap().filter(|trap| trap.vector != Trap::Halt.vector())?;
    let routine = Addr(machine.memory[Addr(trap.vector.into())]);
    ends_in_ret(&ProgramIndex::new(Arc::clone(program)), routine).then(|| {
        let (vector, location) = (trap.vector, program.describe(trap.at));
        let message = format!(
            "the program halted, but TRAP x{vector:02X} at {location} never finished with RTI"
        );
        Diagnostic::warning(None, message).help(format!(
            "its routine at {} ends in RET, as in the second edition; run with `--edition 2`",
            program.describe(routine)
        ))
    })
}

/// Returns the text of `stop`, with an overflow's function and depth or an abort's message.
fn format_cause(stop: Stop, machine: &Machine, backtrace: Option<&Backtrace>) -> String {
    if stop == Stop::Overflow
        && let Some((function, depth)) =
            backtrace.and_then(|backtrace| backtrace.dominant_subroutine())
    {
        return format!("{stop} in `{function}` at depth {},", format_thousands(depth));
    }
    match machine.abort_message().filter(|_| stop == Stop::Abort) {
        Some(message) => format!("{}: {stop}", message.trim_end()),
        None => stop.to_string(),
    }
}

/// Returns the most likely cause of `stop`, given the state of `machine`.
fn find_hint(stop: Stop, program: &Program, machine: &Machine) -> Option<String> {
    let pc = machine.cpu.pc;
    if let Stop::Fault(_) | Stop::Limit | Stop::Interrupted = stop
        && let Some(trap) = machine.open_trap()
    {
        return Some(format!(
            "TRAP x{:02X} at {} has not finished with RTI; if its routine ends in RET, run with `--edition 2`",
            trap.vector,
            program.describe(trap.at)
        ));
    }
    let is_data = program.lines.entry_at(pc).is_some_and(|entry| !entry.is_code);
    let hint = match stop {
        Stop::Input => "the program is waiting for a key, and standard input has ended",
        Stop::Fault(_) if !program.contains(pc) => {
            "this is outside the program; a HALT may be missing, or R7 lost before a RET"
        }
        Stop::Fault(_) if is_data => {
            "this word is data; a HALT or a branch may be missing before it"
        }
        Stop::Fault(Fault::Privilege) if machine.config().edition == Edition::Second => {
            "a trap routine ends in RET in the second edition; if this one is right, run with `--edition 3`"
        }
        Stop::Fault(Fault::UnknownTrap(_)) => {
            "its entry in the trap vector table is zero; load the file that sets it"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}
