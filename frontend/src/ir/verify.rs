//! The IR verifier, which runs on every object that is read and, in debug builds, after
//! optimization.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::{
    Block, BlockId, Call, Callee, Cfg, Function, Module, Op, Operand, Origin, TableReference,
    Terminator, Type, Value,
};

/// The upper limit on [`Function::temp_count`], which determines the length of the passes' tables.
const MAX_TEMP_COUNT: u32 = 1 << 22;

fn ensure(condition: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(message()) }
}

/// Returns false for a block operand that should be a `Word` or a `Pair`.
fn has_canonical_size(operand: &Operand) -> bool {
    !matches!(operand, Operand::Block { words: 1 | 2, .. })
}

/// Returns true if the operands of `call` are canonical and, for a helper, match its signature.
fn is_valid_call(call: &Call) -> bool {
    let argument_words = call.args.iter().map(|arg| arg.word_count());
    let matches_callee = match call.callee {
        Callee::Helper(helper) => {
            argument_words.eq(helper.param_words().iter().copied())
                && call.result.word_count() == helper.result_words()
        }
        Callee::Address(_) => true,
    };
    matches_callee && call.args.iter().chain(&call.result.as_operand()).all(has_canonical_size)
}

impl Module {
    /// Checks that every table reference is in range, and verifies each function. The module is not
    /// modified. The error describes the first violation.
    pub fn verify(&mut self) -> Result<(), String> {
        let (symbol_count, file_count, type_count) =
            (self.symbols.len(), self.files.len(), self.types.len());
        let mut in_range = true;
        self.visit_table_references(|reference| {
            in_range &= match reference {
                TableReference::Symbol(symbol) => symbol.index() < symbol_count,
                TableReference::Line(line) => line.number == 0 || (line.file as usize) < file_count,
                TableReference::Type(ty) => ty.index() < type_count,
            }
        });
        ensure(in_range, || "an index is out of range".into())?;
        self.verify_types()?;
        self.functions.iter().try_for_each(Function::verify)
    }

    /// Checks the sizes of integers and bit-fields, and that no type contains itself by value.
    fn verify_types(&self) -> Result<(), String> {
        let is_valid_bit_field = |(low_bit, width): (u8, u8)| low_bit.saturating_add(width) <= 32;
        let mut containment_edges = Vec::new();
        for (index, ty) in (0..).zip(&self.types) {
            match ty {
                Type::Int { words, .. } => {
                    ensure(matches!(words, 1 | 2), || "bad integer size".into())?
                }
                Type::Array(element, _) => containment_edges.push((index, element.0)),
                Type::Record { members, .. } => {
                    let is_valid =
                        members.iter().all(|member| member.bits.is_none_or(is_valid_bit_field));
                    ensure(is_valid, || "bad bit-field".into())?;
                    containment_edges.extend(members.iter().map(|member| (index, member.ty.0)));
                }
                _ => {}
            }
        }
        let graph = DiGraph::<(), ()>::from_edges(containment_edges);
        ensure(toposort(&graph, None).is_ok(), || "a type contains itself".into())
    }
}

impl Function {
    /// Checks that indices are in range, operand sizes agree, and each temporary has one definition
    /// that dominates its uses. The error describes the first violation.
    pub fn verify(&self) -> Result<(), String> {
        self.verify_tables()?;
        for (index, block) in self.blocks.iter().enumerate() {
            let id = BlockId::new(index);
            self.verify_block(id, block).map_err(|message| format!("{id}: {message}"))?;
        }
        self.verify_definitions()
    }

    fn verify_tables(&self) -> Result<(), String> {
        ensure(self.temp_count <= MAX_TEMP_COUNT, || "too many temporaries".into())?;
        let entry = self.blocks.first();
        ensure(entry.is_some_and(|entry| entry.params.is_empty()), || "bad entry block".into())?;
        let is_tree = self.scopes.iter().enumerate().all(|(index, scope)| match scope.parent {
            Some(parent) => parent.index() < index,
            None => index == 0,
        });
        let scopes = self.slots.iter().map(|slot| slot.scope);
        let mut scopes = scopes.chain(self.variables.iter().map(|variable| variable.scope));
        ensure(
            is_tree && !self.scopes.is_empty() && scopes.all(|s| s.index() < self.scopes.len()),
            || "bad scope".into(),
        )?;
        let mut in_range = self.params.iter().all(|slot| slot.index() < self.slots.len());
        let mut check = |value: &Value| match value {
            Value::Temp(temp) => in_range &= temp.0 < self.temp_count,
            Value::Slot(slot, _) => in_range &= slot.index() < self.slots.len(),
            Value::Const(_) | Value::Symbol(..) => {}
        };
        self.visit_values(&mut check);
        self.variables.iter().for_each(|variable| check(&variable.address));
        let mut exposures = self.exposures.iter().flatten();
        exposures.clone().for_each(|exposure| check(&exposure.address));
        ensure(in_range, || "unknown slot or temporary".into())?;
        let are_in_code = exposures.all(|exposure| {
            let block = self.blocks.get(exposure.block.index());
            block.is_some_and(|block| exposure.index as usize <= block.insts.len())
        });
        ensure(are_in_code, || "exposure outside the code".into())
    }

    fn verify_block(&self, id: BlockId, block: &Block) -> Result<(), String> {
        let in_range = |origin: Origin| {
            origin.scope.index() < self.scopes.len()
                && origin.note.is_none_or(|note| note.index() < self.notes.len())
        };
        ensure(in_range(block.terminator_origin), || "unknown scope or note".into())?;
        for inst in &block.insts {
            let is_valid = match &inst.op {
                Op::Param { index, word, .. } => {
                    let slot = self.params.get(usize::from(*index));
                    id == BlockId::ENTRY
                        && slot.is_some_and(|slot| *word < self.slots[slot.index()].words)
                }
                Op::Call(call) => is_valid_call(call),
                _ => true,
            };
            ensure(is_valid && in_range(inst.origin), || format!("malformed {inst:?}"))?;
        }
        for edge in block.terminator.edges() {
            let target = self.blocks.get(edge.target.index());
            ensure(
                edge.target != BlockId::ENTRY
                    && target.is_some_and(|target| target.params.len() == edge.args.len()),
                || format!("bad edge to {}", edge.target),
            )?;
        }
        match &block.terminator {
            Terminator::Return(Some(result)) => ensure(
                has_canonical_size(result) && result.word_count() == self.result_words,
                || "result of the wrong size".into(),
            ),
            Terminator::Switch { cases, .. } => {
                let mut keys = rustc_hash::FxHashSet::default();
                ensure(cases.iter().all(|&(key, _)| keys.insert(key)), || "duplicate case".into())
            }
            _ => Ok(()),
        }
    }

    /// Checks the SSA property. During the traversal of the dominator tree, `on_path` marks the
    /// blocks that dominate the current one.
    fn verify_definitions(&self) -> Result<(), String> {
        let cfg = Cfg::new(self);
        let dominators = cfg.compute_dominators();
        let mut children = vec![Vec::new(); self.blocks.len()];
        for &block in &cfg.order[1..] {
            children[dominators[block.index()].expect("the block is reachable").index()]
                .push(block);
        }
        let mut defined_in = rustc_hash::FxHashMap::default();
        let mut on_path = vec![false; self.blocks.len()];
        let mut stack = vec![BlockId::ENTRY];
        while let Some(id) = stack.pop() {
            on_path[id.index()] ^= true;
            if !on_path[id.index()] {
                continue;
            }
            stack.push(id);
            stack.extend(&children[id.index()]);
            // Each occurrence of a temporary, in execution order, and whether it is a definition.
            let mut occurrences: Vec<_> =
                self[id].params.iter().map(|&p| (p.into(), true)).collect();
            for inst in &self[id].insts {
                inst.op.visit_values(|&value| occurrences.push((value, false)));
                inst.op.visit_results(|&temp| occurrences.push((temp.into(), true)));
            }
            self[id].terminator.visit_values(|&value| occurrences.push((value, false)));
            for (value, is_definition) in occurrences {
                let Value::Temp(temp) = value else { continue };
                let is_valid = if is_definition {
                    temp.0 < self.temp_count && defined_in.insert(temp, id).is_none()
                } else {
                    defined_in.get(&temp).is_some_and(|block| on_path[block.index()])
                };
                ensure(is_valid, || format!("{id}: {temp} has no unique dominating definition"))?;
            }
        }
        Ok(())
    }
}
