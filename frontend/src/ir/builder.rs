//! Builds a function one instruction at a time.
//!
//! The builder appends to the current block, and tags each instruction with the current source
//! line, scope and note. Instructions after a terminator go into a new unreachable block, so
//! callers need not track dead code. Operations on constants are folded immediately.

use super::{
    Access, BinaryOp, BlockId, Call, Callee, Cfg, Comparison, Cond, Destination, Edge, Function,
    Inst, Line, Note, Op, Operand, Origin, Scope, ScopeInfo, Slot, Symbol, Temp, Terminator,
    UnaryOp, Value,
};

/// A function under construction.
pub struct Builder {
    /// The function being built. Callers may set its fields directly.
    pub function: Function,
    /// The origin of the next instruction.
    pub origin: Origin,
    current: Option<BlockId>,
}

impl Builder {
    /// Creates a function with no parameters, positioned in its entry block.
    pub fn new(symbol: Symbol, line: Line, result_words: u16) -> Self {
        let mut function = Function {
            symbol,
            line,
            params: Vec::new(),
            variadic: false,
            result_words,
            result_type: None,
            blocks: Vec::new(),
            temp_count: 0,
            slots: Vec::new(),
            scopes: vec![ScopeInfo::default()],
            variables: Vec::new(),
            notes: Vec::new(),
            required_symbols: Vec::new(),
            stack_requirement: None,
            optimize: true,
            exposures: Some(Vec::new()),
        };
        let current = Some(function.new_block());
        Self { function, origin: Origin { line, ..Origin::default() }, current }
    }

    /// Returns the function, with its unreachable blocks cleared. A block that was never terminated
    /// ends in [`Terminator::Unreachable`].
    pub fn finish(mut self) -> Function {
        let cfg = Cfg::new(&self.function);
        for (index, block) in self.function.blocks.iter_mut().enumerate() {
            if !cfg.is_reachable(BlockId::new(index)) {
                *block = Default::default();
            }
        }
        if let Some(exposures) = &mut self.function.exposures {
            exposures.retain(|exposure| cfg.is_reachable(exposure.block));
        }
        self.function
    }

    /// Calls `change` with a builder for the existing `function`. There is initially no current
    /// block.
    pub fn edit_function(function: &mut Function, change: impl FnOnce(&mut Self)) {
        let mut builder = Self::new(function.symbol, function.line, 0);
        builder.current = None;
        std::mem::swap(&mut builder.function, function);
        change(&mut builder);
        *function = builder.function;
    }

    /// Makes the terminated `block` current, and removes and returns its terminator.
    pub fn reopen_block(&mut self, block: BlockId) -> Terminator {
        (self.current, self.origin) = (Some(block), self.function[block].terminator_origin);
        std::mem::take(&mut self.function[block].terminator)
    }

    /// Moves the code of the entry block, except [`Op::Param`], to a new block, and returns the new
    /// block. The entry block becomes current.
    pub fn split_entry(&mut self) -> BlockId {
        let body = self.create_block();
        self.function.blocks.swap(0, body.index());
        let is_param = |inst: &mut Inst| matches!(inst.op, Op::Param { .. });
        let params = self.function[body].insts.extract_if(.., is_param).collect();
        self.function[BlockId::ENTRY].insts = params;
        self.current = Some(BlockId::ENTRY);
        self.origin = Origin { line: self.function.line, ..Origin::default() };
        body
    }

    /// Appends a parameter of size `words`, and returns its slot.
    pub fn add_param(&mut self, words: u16) -> Slot {
        let slot = self.function.new_slot(words, Scope::default());
        self.function.params.push(slot);
        slot
    }

    /// Creates a slot of size `words` in the current scope.
    pub fn create_slot(&mut self, words: u16) -> Slot {
        self.function.new_slot(words, self.origin.scope)
    }

    /// Enters a new scope, nested in the current one.
    pub fn enter_scope(&mut self) {
        self.origin.scope = self.function.new_scope(self.origin.scope);
    }

    /// Returns to the enclosing scope.
    pub fn leave_scope(&mut self) {
        let parent = self.function.scopes[self.origin.scope.index()].parent;
        self.origin.scope = parent.expect("a nested scope was entered");
    }

    /// Calls `build`, and annotates the emitted instructions with `text` in `-S` listings.
    pub fn with_note<T>(
        &mut self,
        text: impl Into<String>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.origin.note.replace(Note::new(self.function.notes.len()));
        self.function.notes.push(text.into());
        let built = build(self);
        self.origin.note = outer;
        built
    }

    /// Creates an empty block, without making it current.
    pub fn create_block(&mut self) -> BlockId {
        self.function.new_block()
    }

    /// Appends a parameter to `block`, and returns the parameter.
    pub fn add_block_param(&mut self, block: BlockId) -> Value {
        let temp = self.function.new_temp();
        self.function[block].params.push(temp);
        temp.into()
    }

    /// Makes `block` current. If the previous block has no terminator, a jump to `block` is added.
    pub fn switch_to_block(&mut self, block: BlockId) {
        if self.current.is_some() {
            self.emit_jump(block);
        }
        self.current = Some(block);
    }

    /// Returns the current block. After a terminator, creates and returns an unreachable block.
    pub fn current_block(&mut self) -> BlockId {
        *self.current.get_or_insert_with(|| self.function.new_block())
    }

    /// Appends `op` to the current block.
    pub fn emit_op(&mut self, op: Op) {
        let block = self.current_block();
        self.function[block].insts.push(Inst { op, origin: self.origin });
    }

    /// Allocates a temporary `temp`, appends the instruction `op(temp)`, and returns `temp`.
    pub fn emit_value(&mut self, op: impl FnOnce(Temp) -> Op) -> Value {
        let to = self.function.new_temp();
        self.emit_op(op(to));
        to.into()
    }

    /// Returns the result of the one-word operation `op` on `value`.
    pub fn emit_word_unary(&mut self, op: UnaryOp, value: Value) -> Value {
        match value {
            Value::Const(word) => Value::Const(op.evaluate(word)),
            _ => self.emit_value(|dest| Op::Unary { dest, op, value }),
        }
    }

    /// Returns the result of the one-word operation `op` on `lhs` and `rhs`.
    pub fn emit_word_binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        use {BinaryOp::*, Value::Const};
        let folded = match (op, lhs, rhs) {
            (_, Const(a), Const(b)) => op.evaluate(a, b).map(Const),
            (Add, value, Const(words)) | (Add, Const(words), value) => value.checked_offset(words),
            (Sub, value, Const(words)) => value.checked_offset(words.wrapping_neg()),
            (Mul | SDiv | UDiv, value, Const(1))
            | (Or | Xor | Shl | UShr | SShr, value, Const(0))
            | (Or | Xor, Const(0), value) => Some(value),
            _ => None,
        };
        folded.unwrap_or_else(|| self.emit_value(|dest| Op::Binary { dest, op, lhs, rhs }))
    }

    /// Returns `address + words`.
    pub fn emit_offset(&mut self, address: Value, words: u16) -> Value {
        self.emit_word_binary(BinaryOp::Add, address, Value::Const(words))
    }

    /// Returns a value that is 1 if `lhs cond rhs` holds, and otherwise 0.
    pub fn emit_word_compare(&mut self, cond: Cond, lhs: Value, rhs: Value) -> Value {
        match (lhs, rhs) {
            (Value::Const(a), Value::Const(b)) => Value::Const(cond.evaluate(a, b).into()),
            _ => self.emit_value(|dest| Op::Compare { dest, test: Comparison { cond, lhs, rhs } }),
        }
    }

    /// Loads an operand of size `words`. If `words` exceeds two, nothing is copied and the operand
    /// refers to `address`.
    pub fn emit_load(&mut self, address: Value, words: u16, access: Access) -> Operand {
        let mut word = |index| {
            let address = self.emit_offset(address, index);
            self.emit_value(|dest| Op::Load { dest, address, access })
        };
        match words {
            1 => Operand::Word(word(0)),
            2 => Operand::Pair(word(0), word(1)),
            _ => Operand::Block { address, words },
        }
    }

    /// Stores `value`, which may have any size, at `address`.
    pub fn emit_store(&mut self, address: Value, value: Operand, access: Access) {
        match value {
            Operand::Word(value) => self.emit_op(Op::Store { address, value, access }),
            Operand::Pair(low, high) => {
                self.emit_store(address, low.into(), access);
                let next = self.emit_offset(address, 1);
                self.emit_store(next, high.into(), access);
            }
            Operand::Block { address: source, words } => {
                self.emit_op(Op::Copy { target: address, source, words });
            }
        }
    }

    /// Creates a destination for a call result of size `words`: new temporaries, or a slot in the
    /// current scope.
    pub fn create_destination(&mut self, words: u16) -> Destination {
        match words {
            0 => Destination::Void,
            1 => Destination::Word(self.function.new_temp()),
            2 => Destination::Pair(self.function.new_temp(), self.function.new_temp()),
            _ => Destination::Block { address: Value::Slot(self.create_slot(words), 0), words },
        }
    }

    /// Emits a call, and returns its result unless `result_words` is zero.
    pub fn emit_call(
        &mut self,
        callee: Callee,
        args: Vec<Operand>,
        result_words: u16,
        variadic: bool,
    ) -> Option<Operand> {
        let result = self.create_destination(result_words);
        self.emit_op(Op::Call(Box::new(Call {
            callee,
            args,
            result,
            variadic,
            borrowed_addresses: Vec::new(),
        })));
        result.as_operand()
    }

    /// Terminates the current block.
    pub fn terminate_block(&mut self, end: Terminator) {
        let block = self.current_block();
        self.function[block].terminator = end;
        self.function[block].terminator_origin = self.origin;
        self.current = None;
    }

    /// Terminates the current block with a jump along `edge`.
    pub fn emit_jump(&mut self, edge: impl Into<Edge>) {
        self.terminate_block(Terminator::Jump(edge.into()));
    }

    /// Terminates the current block with a conditional branch on a one-word comparison.
    pub fn emit_word_branch(&mut self, test: Comparison, then_edge: Edge, else_edge: Edge) {
        match (test.lhs, test.rhs) {
            (Value::Const(a), Value::Const(b)) if test.cond.evaluate(a, b) => {
                self.emit_jump(then_edge)
            }
            (Value::Const(_), Value::Const(_)) => self.emit_jump(else_edge),
            _ => self.terminate_block(Terminator::Branch { test, then_edge, else_edge }),
        }
    }
}
