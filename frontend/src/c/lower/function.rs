//! Lowering of one function: its parameters, locals, entry and exits.

use rustc_hash::FxHashMap;

use super::blocks::BlockRecords;
use super::dynamic::ActiveBinding;
use super::modes::CopyOut;
use super::nested::Environment;
use super::{UnitLowering, size_in_words};
use crate::abi::symbols;
use crate::c::tree::{Block, Function, GlobalId, LabelId, Local, LocalId, TranslationUnit};
use crate::c::types::ParameterMode;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    self, Access, BlockId, Builder, Cfg, Comparison, Edge, Note, Operand, Scope, Terminator, Value,
};
use crate::source::Span;

/// The state for lowering one function.
pub struct FunctionLowering<'a, 'u> {
    pub lowering: &'a mut UnitLowering<'u>,
    pub unit: &'u TranslationUnit,
    pub function: GlobalId,
    pub builder: Builder,
    /// The address of the slot of each of this function's variables.
    pub local_addresses: FxHashMap<LocalId, Value>,
    pub labels: FxHashMap<LabelId, BlockId>,
    /// The cleanups to emit on leaving the open blocks, innermost last.
    pub cleanups: Vec<Cleanup>,
    /// The old value and the operand of the compound assignment being lowered.
    pub update_operands: [Operand; 2],
    pub copy_outs: Vec<CopyOut>,
    pub environment: Environment,
    pub blocks: BlockRecords,
    /// The span and scope of each block lowered so far, in pre-order.
    pub block_scopes: Vec<(Span, Scope)>,
}

#[derive(Clone, Copy)]
pub enum Cleanup {
    /// Frees the variable-length arrays allocated since this stack mark.
    Release(Value),
    Unbind(ActiveBinding),
}

/// The value of `void` and of an empty structure.
pub const VOID_OPERAND: Operand = Operand::Block { address: Value::ZERO, words: 0 };

/// Returns the size of the slot of `local`. An indirect variable's slot holds only a pointer.
pub fn compute_slot_words(local: &Local) -> u16 {
    if is_indirect(local) { 1 } else { size_in_words(&local.ty) }
}

/// Returns true if the slot of `local` holds a pointer instead of the value.
pub fn is_indirect(local: &Local) -> bool {
    matches!(local.mode, ParameterMode::Reference | ParameterMode::Name)
        || local.ty.is_variable_length()
}

/// Returns the span of the last character of `block`, to which its exit code is attributed.
pub fn get_closing_brace(block: &Block) -> Span {
    Span { start: block.span.end - 1, ..block.span }
}

pub fn lower_function(lowering: &mut UnitLowering<'_>, function: &Function) -> ir::Function {
    let (unit, id) = (lowering.unit, function.global);
    let signature = unit[id].signature();
    let mut builder = Builder::new(
        lowering.get_or_declare_global(id),
        lowering.resolve_line(unit[id].span),
        size_in_words(&signature.result),
    );
    builder.function.variadic = signature.variadic;
    builder.function.result_type = Some(lowering.types.intern_type(&signature.result));
    let mut state = FunctionLowering {
        lowering,
        unit,
        function: id,
        builder,
        local_addresses: FxHashMap::default(),
        labels: FxHashMap::default(),
        cleanups: Vec::new(),
        update_operands: [VOID_OPERAND; 2],
        copy_outs: Vec::new(),
        environment: Environment::default(),
        blocks: BlockRecords::default(),
        block_scopes: Vec::new(),
    };
    state.enter_environment();
    function.parameters.iter().for_each(|&parameter| state.lower_parameter(parameter));
    if state.lowering.captures.frame(id).has_block_records {
        state.lay_out_block_records(&function.body);
    }
    state.lower_block_contents(&function.body);
    state.emit_implicit_return(get_closing_brace(&function.body));
    state.overlap_block_records();
    state.describe_nested_functions();
    state.builder.finish()
}

impl FunctionLowering<'_, '_> {
    /// Returns true if the unit has exceeded its limit on IR values. The rest of the function is
    /// then skipped, and its IR is discarded.
    pub fn is_over_budget(&self) -> bool {
        self.builder.function.temp_count > self.lowering.remaining_values
    }

    /// Attributes subsequent instructions to the source line of `span`.
    pub fn set_source_line(&mut self, span: Span) {
        self.builder.origin.line = self.lowering.resolve_line(span);
    }

    /// Calls `build`, and annotates the emitted instructions with `text` in `-S` listings.
    pub fn with_note<T>(&mut self, text: String, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.origin.note.replace(Note::new(self.builder.function.notes.len()));
        self.builder.function.notes.push(text);
        let result = build(self);
        self.builder.origin.note = outer;
        result
    }

    /// Allocates a slot of `words` words in the current scope, and returns its address.
    pub fn allocate_temporary(&mut self, words: u16) -> Value {
        Value::Slot(self.builder.create_slot(words), 0)
    }

    /// Loads the word at `address + offset`.
    pub fn load_word(&mut self, address: Value, offset: u16) -> Value {
        let address = self.builder.emit_offset(address, offset);
        self.builder.emit_load(address, 1, Access::Plain).unwrap_word()
    }

    /// Returns `value` if `test` holds, and otherwise loads the word at `address + offset`.
    pub fn select_or_load(
        &mut self,
        test: Comparison,
        value: Value,
        address: Value,
        offset: u16,
    ) -> Value {
        let [otherwise, end] = [(); 2].map(|()| self.builder.create_block());
        let pass_to_end = |word| Edge { target: end, args: vec![word] };
        self.builder.emit_word_branch(test, pass_to_end(value), otherwise.into());
        self.builder.switch_to_block(otherwise);
        let loaded = self.load_word(address, offset);
        self.builder.emit_jump(pass_to_end(loaded));
        self.builder.switch_to_block(end);
        self.builder.add_block_param(end)
    }

    /// Stores `word` at `address + offset`.
    pub fn store_word(&mut self, address: Value, offset: u16, word: Value) {
        let address = self.builder.emit_offset(address, offset);
        self.builder.emit_store(address, word.into(), Access::Plain);
    }

    pub fn copy_words(&mut self, target: Value, source: Value, words: u16) {
        let value = self.builder.emit_load(source, words, Access::Plain);
        self.store_operand(target, value, Access::Plain);
    }

    pub fn store_operand(&mut self, address: Value, value: Operand, access: Access) {
        if value.word_count() > 0 {
            self.builder.emit_store(address, value, access);
        }
    }

    /// Stores `value` in a new temporary, and returns its address.
    pub fn spill_operand(&mut self, value: Operand) -> Value {
        let address = self.allocate_temporary(value.word_count());
        self.store_operand(address, value, Access::Plain);
        address
    }

    fn lower_parameter(&mut self, id: LocalId) {
        let local = &self.unit[id];
        let size = if local.mode == ParameterMode::Value { size_in_words(&local.ty) } else { 1 };
        let argument = Value::Slot(self.builder.add_param(size), 0);
        let address = match (local.mode, self.captured_address(id)) {
            (ParameterMode::Result | ParameterMode::ValueResult, captured) => {
                let address =
                    captured.unwrap_or_else(|| self.allocate_temporary(compute_slot_words(local)));
                self.emit_copy_in(id, argument, address);
                address
            }
            (_, Some(address)) => {
                self.copy_words(address, argument, size);
                address
            }
            (_, None) => argument,
        };
        if address != argument {
            self.describe_copied_argument(id, argument);
        }
        self.register_local(id, address, true);
    }

    /// Allocates a slot for each of `locals` that is not a parameter.
    pub fn allocate_locals(&mut self, locals: &[LocalId]) {
        for &id in locals {
            if !self.local_addresses.contains_key(&id) {
                let address = self
                    .captured_address(id)
                    .or_else(|| self.blocks.find_address(id))
                    .unwrap_or_else(|| self.allocate_temporary(compute_slot_words(&self.unit[id])));
                self.register_local(id, address, false);
            }
        }
    }

    fn register_local(&mut self, id: LocalId, address: Value, is_parameter: bool) {
        self.local_addresses.insert(id, address);
        self.describe_local(id, address, is_parameter);
    }

    /// Emits `cleanups[depth..]`, for a jump or the end of a block.
    pub fn emit_cleanups(&mut self, depth: usize) {
        self.unbind_to_depth(depth);
        let outermost = self.cleanups[depth..].iter().find_map(|cleanup| match cleanup {
            Cleanup::Release(mark) => Some(*mark),
            Cleanup::Unbind(_) => None,
        });
        if let Some(mark) = outermost {
            self.builder.emit_op(ir::Op::Release { mark });
        }
    }

    fn is_main(&self) -> bool {
        let global = &self.unit[self.function];
        global.is_external && &*global.name == symbols::MAIN
    }

    pub fn emit_return(&mut self, result: Option<Operand>) {
        let size = self.builder.function.result_words;
        let result = match result {
            None if self.is_main() && size == 1 => Some(Value::ZERO.into()),
            // The exit code may modify or free the structure that is being returned.
            Some(block @ Operand::Block { words, .. })
                if !self.copy_outs.is_empty() || self.has_heap_binding() =>
            {
                Some(Operand::Block { address: self.spill_operand(block), words })
            }
            other => other,
        };
        self.unbind_to_depth(0);
        self.emit_block_transitions(None);
        self.emit_copy_out();
        self.leave_environment();
        self.builder.terminate_block(Terminator::Return(result.filter(|_| size > 0)));
    }

    /// Emits the return at the closing `brace`. Warns if it is reachable and the function must
    /// return a value.
    fn emit_implicit_return(&mut self, brace: Span) {
        let (global, last) = (&self.unit[self.function], self.builder.current_block());
        let result = &global.signature().result;
        if !result.is_void()
            && !self.is_main()
            && Cfg::new(&self.builder.function).is_reachable(last)
        {
            let warning = Diagnostic::warning(
                brace,
                format!("`{}` can reach its end without returning a value", global.name),
            );
            self.lowering.diagnostics.push(warning.help(format!(
                "`return` a value of type `{result}`, or declare the function `void`"
            )));
        }
        self.set_source_line(brace);
        self.emit_return(None);
    }
}
