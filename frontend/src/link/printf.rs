//! Redirects calls of the library's `printf` to a much smaller routine if the format allows.
//!
//! This is done during linking and not in the optimiser, to avoid compiling the full `printf`,
//! which would dominate the build time of a small program.

use rustc_hash::FxHashSet;

use super::{Definition, Linker};
use crate::abi::symbols;
use crate::ir::{Callee, Data, DataRun, Op, Operand, Value};

impl Linker<'_> {
    /// Redirects the calls. `lazy_definitions` must contain the user's definitions and no others.
    pub(super) fn simplify_printf(&mut self) {
        let [full, plain] = [symbols::PRINTF, symbols::PRINTF_PLAIN].map(|name| {
            Callee::Address(Value::Symbol(self.program.declare_runtime_symbol(name), 0))
        });
        let formats: FxHashSet<Operand> = (self.lazy_definitions.iter())
            .filter(
                |(_, definition)| matches!(definition, Definition::Data(data) if is_plain_format(data)),
            )
            .map(|(&symbol, _)| Value::Symbol(symbol, 0).into())
            .collect();
        for definition in self.lazy_definitions.values_mut() {
            let Definition::Function(function) = definition else { continue };
            let blocks = function.blocks.iter_mut().filter(|_| function.optimize);
            for inst in blocks.flat_map(|block| &mut block.insts) {
                if let Op::Call(call) = &mut inst.op
                    && call.callee == full
                    && call.args.first().is_some_and(|format| formats.contains(format))
                {
                    call.callee = plain;
                }
            }
        }
    }
}

/// Returns true if `data` is a constant string whose only conversions are `%d`, `%i`, `%c`, `%s`
/// and `%%`, without flags, width or precision.
fn is_plain_format(data: &Data) -> bool {
    let [DataRun::Words(words)] = data.runs.as_slice() else { return false };
    let mut rest = words.iter().copied();
    while rest.any(|word| word == u16::from(b'%')) {
        if !rest.next().is_some_and(|letter| b"dics%".map(u16::from).contains(&letter)) {
            return false;
        }
    }
    data.constant && words.last() == Some(&0)
}
