//! The caller's side of a call, under the callee's convention.
//!
//! A function with a frame pointer pushes and pops arguments, as in the textbook. Other functions
//! reserve an outgoing argument area at the bottom of the frame, so that R6 does not move between
//! calls.

use lc3_interp::Reg;

use super::arithmetic::LazyValue;
use super::{Selector, split_words};
use crate::abi::registers::{FRAME_POINTER, LINK_REGISTER, RegSet, TARGET_REGISTER};
use crate::abi::{Convention, Linkage, RecordStorage, ValueLocation, symbols};
use crate::codegen::escape::FrameUse;
use crate::codegen::mir::{CallTarget, MachineCall, MachineOp, MemoryLocation, Var};
use crate::codegen::plan::{CallEffects, CalleeInfo};
use crate::ir::{self, Callee, Destination, Symbol, Value};

/// The convention, linkage and effects of a call's target.
pub(super) struct ResolvedCallee {
    pub symbol: Option<Symbol>,
    pub convention: Convention,
    pub result_words: u16,
    pub linkage: Linkage,
    pub effects: CallEffects,
}

impl Selector<'_> {
    pub(super) fn resolve_callee(&self, call: &ir::Call) -> ResolvedCallee {
        let symbol = call.direct_callee();
        let default = CalleeInfo {
            convention: self.context.program.get_default_convention(call.variadic),
            ..CalleeInfo::default()
        };
        let callee_info =
            symbol.and_then(|symbol| self.context.get_callee_info(symbol)).unwrap_or(&default);
        let sizes: Vec<u16> = call.args.iter().map(|arg| arg.word_count()).collect();
        let result_words = callee_info.result_words.unwrap_or(call.result.word_count());
        let linkage = Linkage::new(callee_info.convention, &sizes, result_words);
        let effects = callee_info.effects.unwrap_or_else(|| CallEffects::worst_case(&linkage));
        ResolvedCallee {
            symbol,
            convention: callee_info.convention,
            result_words,
            linkage,
            effects,
        }
    }

    pub(super) fn materialize_callee(&mut self, call: &ir::Call) -> Var {
        let Callee::Address(address) = call.callee else {
            panic!("helper calls were expanded before selection")
        };
        self.materialize_value(address)
    }

    pub(super) fn pass_in_registers(
        &mut self,
        location: ValueLocation,
        words: &[Value],
        to: &mut Vec<(Reg, Var)>,
    ) {
        for (index, &word) in (0..).zip(words) {
            let ValueLocation::Register(reg) = location.nth_word(index) else { unreachable!() };
            to.push((reg, self.materialize_value(word)));
        }
    }

    /// Moves R6 to `words` below the frame, if this function pushes its arguments.
    fn adjust_stack(&mut self, words: i32) {
        if self.plan.has_frame_pointer {
            self.emit_op(MachineOp::AdjustStack(words));
        }
    }

    /// Selects `call`, with the code that pins the frame and updates `__assembly_top` around it.
    pub(super) fn select_call(
        &mut self,
        call: &ir::Call,
        frame_use: Option<&FrameUse>,
        pin_tag: u16,
    ) {
        let callee = self.resolve_callee(call);
        let recursive = self.context.call_graph.may_recurse(self.function.symbol, call);
        self.output.may_recurse |= recursive;
        self.output.may_page |= callee.effects.may_page;
        let pinned = frame_use.filter(|_| self.may_be_paged_out(call));
        if let Some(frame_use) = pinned {
            self.emit_pin(frame_use, pin_tag);
        }
        let outer_assembly =
            self.context.may_be_assembly(callee.symbol).then(|| self.enter_assembly());

        self.select_call_sequence(call, &callee, recursive);
        if let Some(outer) = outer_assembly {
            self.reload_global_pointer();
            self.emit_store(self.get_runtime_address(symbols::ASSEMBLY_TOP), outer);
        }
        if pinned.is_some() {
            self.emit_unpin();
        }
    }

    /// Passes the arguments, calls `callee` and receives the result.
    fn select_call_sequence(&mut self, call: &ir::Call, callee: &ResolvedCallee, recursive: bool) {
        let linkage = &callee.linkage;
        let address = callee.symbol.is_none().then(|| self.materialize_callee(call));
        let pushed_words = linkage.count_stack_words(linkage.caller_words);
        let base = self.get_callee_base(callee, address);
        let mut machine_call =
            MachineCall::new(CallTarget::Indirect, callee.effects.clobbers | LINK_REGISTER);
        let mut in_memory = Vec::new();
        for (&arg, &location) in call.args.iter().zip(&linkage.params) {
            match location {
                ValueLocation::Register(_) => {
                    self.pass_in_registers(location, &split_words(arg), &mut machine_call.args)
                }
                ValueLocation::Memory(offset) => in_memory.push((offset, arg)),
            }
        }
        in_memory.sort_by_key(|&(offset, _)| -offset);
        let result_above = matches!(linkage.result, ValueLocation::Memory(offset) if offset >= 0);
        if let (true, ValueLocation::Memory(offset)) = (result_above, linkage.result) {
            self.adjust_stack(pushed_words - offset);
        }
        for (offset, arg) in in_memory {
            self.adjust_stack((pushed_words - offset).max(0));
            let target = self.add_constant(base, offset as u16);
            self.store_operand(target, arg);
        }

        let argument_registers: RegSet = machine_call.args.iter().map(|&(reg, _)| reg).collect();
        let scratch = (machine_call.clobbers - argument_registers - LINK_REGISTER - FRAME_POINTER)
            .first()
            .unwrap_or(TARGET_REGISTER);
        machine_call.clobbers |= if address.is_some() { TARGET_REGISTER } else { scratch };
        machine_call.target =
            callee.symbol.map_or(CallTarget::Indirect, |f| CallTarget::Function(f, Some(scratch)));
        machine_call.args.extend(address.map(|address| (TARGET_REGISTER, address)));
        machine_call.may_recurse = recursive;
        machine_call.stack_adjustment = linkage.count_stack_words(linkage.callee_words);
        if let ValueLocation::Register(first) = linkage.result {
            let registers = &Reg::ALL[first.index()..][..callee.result_words.into()];
            machine_call.results = registers.iter().map(|&reg| (reg, self.create_var())).collect();
        }
        let results = machine_call.results.clone();
        self.emit_op(MachineOp::Call(Box::new(machine_call)));

        if let (true, ValueLocation::Memory(offset)) = (result_above, linkage.result) {
            self.adjust_stack(pushed_words - offset);
        }
        self.receive_result(call.result, callee, base, &results);
        if !result_above {
            self.adjust_stack(pushed_words);
        }
        self.adjust_stack(0);
        self.record_stack_usage(pushed_words, callee.effects.stack_words);
    }

    pub(super) fn record_stack_usage(&mut self, pushed_words: i32, callee_stack_words: i32) {
        let (reserved, transient) =
            if self.plan.has_frame_pointer { (0, pushed_words) } else { (pushed_words, 0) };
        self.output.outgoing_words = self.output.outgoing_words.max(reserved);
        self.output.callee_stack_words =
            self.output.callee_stack_words.max(transient + callee_stack_words);
    }

    /// Returns the base address of the callee's activation record.
    fn get_callee_base(&mut self, callee: &ResolvedCallee, address: Option<Var>) -> LazyValue {
        let record =
            callee.symbol.and_then(|symbol| self.context.program.static_records.get(&symbol));
        match (callee.linkage.storage, record) {
            (RecordStorage::Static, Some(&record)) => {
                LazyValue::Address(MemoryLocation::Static(record, 0))
            }
            (RecordStorage::Static, None) => {
                let named = callee
                    .symbol
                    .map(|symbol| LazyValue::Address(MemoryLocation::Static(symbol, 0)));
                let function = named.or(address.map(LazyValue::from)).expect("a call has a target");
                let word_before = self.add_constant(function, 1u16.wrapping_neg());
                self.emit_load(word_before).into()
            }
            (RecordStorage::Stack, _) if self.plan.has_frame_pointer => {
                LazyValue::Address(MemoryLocation::Outgoing(-callee.linkage.caller_words))
            }
            (RecordStorage::Stack, _) => LazyValue::Address(MemoryLocation::Outgoing(0)),
        }
    }

    fn receive_result(
        &mut self,
        to: Destination,
        callee: &ResolvedCallee,
        base: LazyValue,
        registers: &[(Reg, Var)],
    ) {
        let source = match callee.linkage.result {
            ValueLocation::Memory(offset) => Some(self.add_constant(base, offset as u16)),
            ValueLocation::Register(_) => None,
        };
        let temps = match to {
            Destination::Void => return,
            Destination::Word(word) => vec![word],
            Destination::Pair(low, high) => vec![low, high],
            Destination::Block { address, words } => {
                let target = self.select_pointer(address);
                return self.copy_block(target, source, words);
            }
        };
        for (index, temp) in (0..).zip(temps) {
            let lazy = match source {
                // An implicitly declared function may be defined with a smaller result, or none.
                _ if index >= callee.result_words || !self.usage.is_used(temp) => {
                    LazyValue::Const(0)
                }
                Some(source) => {
                    let word = self.add_constant(source, index);
                    self.emit_load(word).into()
                }
                None => registers[usize::from(index)].1.into(),
            };
            self.bind_temp(temp, lazy);
        }
    }

    /// Selects a trap with `value` in R0, and returns the new R0. Second-edition traps overwrite
    /// R7.
    pub(super) fn select_trap(&mut self, vector: u8, value: Value) -> Var {
        let mut call =
            MachineCall::new(CallTarget::Trap(vector), RegSet::from(Reg::R0) | LINK_REGISTER);
        let result = self.create_var();
        call.args.push((Reg::R0, self.materialize_value(value)));
        call.results.push((Reg::R0, result));
        self.emit_op(MachineOp::Call(Box::new(call)));
        result
    }
}
