//! Tail recursion elimination: turns self tail calls into jumps to the start of the function.
//!
//! Only a call whose result is returned unchanged qualifies. No accumulator is introduced for
//! `return 1 + f(n)`, because an infinite recursion of that form must overflow the stack, not hang.

use super::analysis::is_frameless;
use super::inline::{can_bind_arguments, get_argument_word};
use crate::ir::{Block, BlockId, Call, Edge, Function, Op, Terminator, Value};

/// Replaces the self tail calls of `function` with jumps. Returns true if `function` changed.
pub(super) fn eliminate_tail_recursion(function: &mut Function) -> bool {
    let has_self_tail_call =
        function.blocks.iter().any(|block| find_self_tail_call(function, block).is_some());
    if !has_self_tail_call || !is_frameless(function) {
        return false;
    }
    // The slots still hold the arguments of the first iteration, so they become stale.
    function.slots.iter_mut().for_each(|slot| slot.is_stale = true);
    // Move the entry block's code to a loop header, whose parameters replace the arguments.
    let header = function.new_block();
    function[header] = std::mem::take(&mut function[BlockId::ENTRY]);
    let insts = std::mem::take(&mut function[header].insts);
    let (mut param_words, mut args) = (Vec::new(), Vec::new());
    for mut inst in insts {
        if let Op::Param { dest, index, word } = &mut inst.op {
            function[header].params.push(*dest);
            *dest = function.new_temp();
            param_words.push((*index, *word));
            args.push(Value::Temp(*dest));
            function[BlockId::ENTRY].insts.push(inst);
        } else {
            function[header].insts.push(inst);
        }
    }
    function[BlockId::ENTRY].terminator = Terminator::Jump(Edge { target: header, args });
    function[BlockId::ENTRY].terminator_origin.line = function.line;

    for id in (0..function.blocks.len()).map(BlockId::new) {
        if let Some(call) = find_self_tail_call(function, &function[id]) {
            let args =
                param_words.iter().map(|&(index, word)| get_argument_word(call, index, word));
            function[id].terminator =
                Terminator::Jump(Edge { target: header, args: args.collect() });
            function[id].insts.pop();
        }
    }
    true
}

/// Returns the last instruction of `block`, if it is a tail call of `function` itself.
fn find_self_tail_call<'a>(function: &Function, block: &'a Block) -> Option<&'a Call> {
    let (Op::Call(call), Terminator::Return(result)) = (&block.insts.last()?.op, &block.terminator)
    else {
        return None;
    };
    let is_self = call.direct_callee() == Some(function.symbol);
    let is_tail = result.is_none() || *result == call.result.as_operand();
    (is_self && is_tail && can_bind_arguments(call, function)).then_some(call)
}
