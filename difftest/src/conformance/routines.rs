//! Tests of optional features that need more than one instruction.
//!
//! The portability check does not apply to a routine. Each one must initialize what it reads, and
//! end in a state that is independent of device timing. It exits through its last word.

use lc3_interp::{Addr, DDR, DSR, KBDR, KBSR, KEYBOARD_VECTOR};

use super::OperationKind;
use crate::generate::Rng;

/// Returns a routine that replaces the next instruction, or one that has run repeatedly.
pub(super) fn generate_code_store(rng: &mut Rng) -> OperationKind {
    let (old, new, count) = (rng.i16(-16..0), rng.i16(1..16), rng.random_log_uniform(1..=2000));
    let (name, code) = if rng.bool() {
        let code = format!(
            "TEST ST R3, NEXT
             NEXT ADD R2, R2, #{old}
                  BRnzp DONE"
        );
        ("store to the next instruction", code)
    } else {
        let code = format!(
            "     LD R1, COUNT
             LOOP ADD R2, R2, #{old}
                  ADD R1, R1, #-1
                  BRp LOOP
                  BRn DONE
             TEST ST R3, LOOP
                  BRnzp LOOP
             COUNT .FILL #{count}"
        );
        ("store to executed code", code)
    };
    let source = format!(
        "     AND R2, R2, #0
              LD R3, NEW
              {code}
         NEW  ADD R2, R2, #{new}
         DONE ADD R2, R2, #0"
    );
    OperationKind::Routine { name, source, key: None }
}

/// Returns a routine that polls a status register, and then reads or writes `character`.
pub(super) fn generate_polling(rng: &mut Rng, character: u8) -> OperationKind {
    let (name, mnemonic, status, data, key) = if rng.bool() {
        ("keyboard polling", "LDI", KBSR, KBDR, Some(character))
    } else {
        ("display polling", "STI", DSR, DDR, None)
    };
    let initial_value = if key.is_some() { 0 } else { character };
    let source = format!(
        "       LD R0, VALUE
         POLL   LDI R1, STATUS
                BRzp POLL
         TEST   {mnemonic} R0, DATA
                BRnzp DONE
         VALUE  .FILL #{initial_value}
         STATUS .FILL {status}
         DATA   .FILL {data}
         DONE   AND R1, R1, #0"
    );
    OperationKind::Routine { name, source, key }
}

/// Returns a routine that waits for one keyboard interrupt, whose handler reads `key`.
pub(super) fn generate_interrupt(rng: &mut Rng, key: u8) -> OperationKind {
    let stack = Addr(rng.random_word());
    let source = format!(
        "        LD R0, ENTRY
                 STI R0, VECTOR
                 LD R6, STACK
                 AND R2, R2, #0
                 LD R0, ENABLE
         TEST    STI R0, STATUS
         WAIT    LD R1, KEY
                 BRz WAIT
                 BRnzp DONE
         HANDLER STI R2, STATUS
                 LDI R0, DATA
                 ST R0, KEY
                 RTI
         ENTRY   .FILL HANDLER
         VECTOR  .FILL {KEYBOARD_VECTOR}
         STACK   .FILL {stack}
         ENABLE  .FILL x4000
         STATUS  .FILL {KBSR}
         DATA    .FILL {KBDR}
         KEY     .FILL #0
         DONE    ADD R1, R1, #0"
    );
    OperationKind::Routine { name: "keyboard interrupt", source, key: Some(key) }
}

/// Returns a routine that raises an exception and records the saved PSR. Simulators disagree on the
/// saved PC, so the handler overwrites it.
pub(super) fn generate_exception(rng: &mut Rng) -> OperationKind {
    let (name, vector, word) = if rng.bool() {
        ("privilege mode exception", Addr(0x0100), Addr(0x8000))
    } else {
        ("illegal opcode exception", Addr(0x0101), Addr(rng.u16(0xD000..=0xDFFF)))
    };
    let stack = Addr(rng.random_word());
    let source = format!(
        "        LD R0, ENTRY
                 STI R0, VECTOR
                 LD R6, STACK
         TEST    .FILL {word}
                 HALT
         HANDLER LD R0, RESUME
                 STR R0, R6, #0
                 LDR R1, R6, #1
                 LD R2, MASK
                 AND R1, R1, R2
                 RTI
         ENTRY   .FILL HANDLER
         RESUME  .FILL DONE
         VECTOR  .FILL {vector}
         STACK   .FILL {stack}
         MASK    .FILL x8007
         SAVED   .FILL #0
         DONE    ST R1, SAVED"
    );
    OperationKind::Routine { name, source, key: None }
}
