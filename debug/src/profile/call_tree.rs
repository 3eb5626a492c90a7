//! The call tree, with the arguments and the result of each call.
//!
//! Arguments and results come from debug information for compiled functions, and are inferred for
//! assembly. An argument is a register or stack word that the call reads before writing. A result
//! is a word that the call leaves on the stack, or a changed register that a caller then reads.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;

use lc3_frontend::text::pluralize;
use lc3_interp::{Addr, Cpu, HandlerCause, Instruction, Machine, Observer, Reg, Trap};
use rustc_hash::FxHashMap;

use crate::frames::{
    Activation, ActiveCall, ChangeCause, FrameScope, ShadowStack, StackChange, format_arguments,
    format_inferred_word,
};
use crate::index::{Operands, ProgramIndex, signed_distance};

/// The maximum number of recorded calls. Later calls are only counted.
const MAX_RECORDED_CALLS: usize = 10_000;
/// The maximum number of argument words above R6, and of result words below it.
const MAX_STACK_WORDS: i16 = 8;
const GENERAL_REGISTERS: [Reg; 6] = [Reg::R0, Reg::R1, Reg::R2, Reg::R3, Reg::R4, Reg::R5];

/// A set of registers, indexed by register number.
type RegisterSet = [bool; 8];

/// One call in a [`CallTree`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRecord {
    /// The number of recorded calls that enclose this one.
    pub depth: usize,
    /// The label or function name.
    pub subroutine: String,
    /// The formatted arguments, separated by commas.
    pub arguments: String,
    /// The formatted result, if there is one.
    pub result: Option<String>,
    /// Whether the call returned.
    pub has_returned: bool,
    /// The number of calls below this one that were not recorded because of the depth limit.
    pub unrecorded_call_count: u64,
}

struct CallNode {
    call: ActiveCall,
    /// The call's index in the shadow stack.
    stack_index: usize,
    /// The number of recorded calls that enclose this one.
    depth: usize,
    entry_cpu: Cpu,
    /// The formatted arguments and result of a compiled function.
    declared: Option<(String, Option<String>)>,
    written: RegisterSet,
    used: RegisterSet,
    stored: RegisterSet,
    /// The stack words that the call accessed, keyed by offset from R6 on entry.
    stack_words: BTreeMap<i16, StackAccess>,
    exit: Option<ExitState>,
    unrecorded_call_count: u64,
}

/// The way in which a call accessed a stack word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StackAccess {
    /// Read before being written. Holds the value read.
    Argument(u16),
    /// Written and not read.
    Result,
    /// Written and then read, as on a stack that grows upward.
    Scratch,
}

/// The registers changed by any call of a subroutine, and the subset that a caller then read.
#[derive(Clone, Copy, Default)]
struct RegisterEffects {
    changed: RegisterSet,
    read_by_caller: RegisterSet,
}

struct ExitState {
    cpu: Cpu,
    stack_results: Vec<u16>,
}

/// An observer that records the call tree. It displays as one line for each call.
pub struct CallTree {
    index: ProgramIndex,
    stack: ShadowStack,
    max_depth: usize,
    hides_runtime: bool,
    nodes: Vec<CallNode>,
    active_nodes: Vec<usize>,
    /// For each register, the index of the completed call that produced its value.
    producers: [Option<usize>; 8],
    /// Keyed by entry address.
    effects: FxHashMap<Addr, RegisterEffects>,
    omitted_count: u64,
}

impl CallTree {
    /// Returns a tree that records the calls of the program in `index` up to depth `max_depth`.
    pub fn new(index: &ProgramIndex, max_depth: usize) -> Self {
        let stack = ShadowStack::new(index);
        Self {
            index: index.clone(),
            stack,
            max_depth,
            hides_runtime: false,
            nodes: Vec::new(),
            active_nodes: Vec::new(),
            producers: [None; 8],
            effects: FxHashMap::default(),
            omitted_count: 0,
        }
    }

    /// Omits the calls of library functions if `hides_runtime` is true.
    #[must_use]
    pub fn with_runtime_hidden(self, hides_runtime: bool) -> Self {
        Self { hides_runtime, ..self }
    }

    /// Renders the tree as an SVG document.
    pub fn render_svg(&self) -> String {
        super::tree_picture::render_svg(&self.list_calls(), self.omitted_count)
    }

    /// Returns the recorded calls in the order in which they began.
    pub fn list_calls(&self) -> Vec<CallRecord> {
        let describe_call = |node: &CallNode| {
            let effects = self.effects.get(&node.call.entry).copied().unwrap_or_default();
            let (arguments, result) =
                node.declared.clone().unwrap_or_else(|| node.infer_values(effects));
            let subroutine = self.index.get_subroutine_name(node.call.entry);
            CallRecord {
                depth: node.depth,
                subroutine,
                arguments,
                result,
                has_returned: node.exit.is_some(),
                unrecorded_call_count: node.unrecorded_call_count,
            }
        };
        self.nodes.iter().map(describe_call).collect()
    }

    /// Returns the number of calls that were not recorded because the tree was full.
    pub fn omitted_count(&self) -> u64 {
        self.omitted_count
    }

    fn get_scope<'a>(&'a self, machine: &'a Machine, call: ActiveCall) -> FrameScope<'a> {
        FrameScope::new(&self.index, machine, Activation::on_entry(call.entry, call.sp))
    }

    fn apply_stack_change(&mut self, machine: &Machine, change: StackChange) {
        while let Some(node_index) = self
            .active_nodes
            .pop_if(|node_index| self.nodes[*node_index].stack_index >= change.retained_depth)
        {
            if change.cause == ChangeCause::Return
                && self.nodes[node_index].stack_index == change.retained_depth
            {
                let scope = self.get_scope(machine, self.nodes[node_index].call);
                let result = scope.get_result().map(|result| result.format_brief(&scope));
                let node = &mut self.nodes[node_index];
                node.record_exit(machine, result);
                let effects = self.effects.entry(node.call.entry).or_default();
                for reg in GENERAL_REGISTERS
                    .into_iter()
                    .filter(|&reg| machine.cpu[reg] != node.entry_cpu[reg])
                {
                    effects.changed[reg.index()] = true;
                    self.producers[reg.index()] = Some(node_index);
                }
            }
        }
        let Some(&call) = self
            .stack
            .calls()
            .get(change.retained_depth)
            .filter(|_| change.cause == ChangeCause::Call)
        else {
            return;
        };
        let is_internal = self.index.is_runtime(call.entry)
            && (self.hides_runtime
                || self.index.is_runtime(call.call_site())
                || self.index.is_helper(call.entry));
        if is_internal {
            return;
        }
        if self.active_nodes.len() >= self.max_depth {
            if let Some(&deepest) = self.active_nodes.last() {
                self.nodes[deepest].unrecorded_call_count += 1;
            }
            return;
        }
        if self.nodes.len() == MAX_RECORDED_CALLS {
            self.omitted_count += 1;
            return;
        }
        let arguments = self.get_scope(machine, call).describe_arguments();
        let declared = arguments.map(|arguments| (format_arguments(&arguments), None));
        self.nodes.push(CallNode {
            call,
            stack_index: change.retained_depth,
            depth: self.active_nodes.len(),
            entry_cpu: machine.cpu,
            declared,
            written: RegisterSet::default(),
            used: RegisterSet::default(),
            stored: RegisterSet::default(),
            stack_words: BTreeMap::new(),
            exit: None,
            unrecorded_call_count: 0,
        });
        self.active_nodes.push(self.nodes.len() - 1);
    }

    /// Returns the `stack_words` entry for `address` in the innermost recorded call, or `None` if
    /// `address` is outside that call's argument area.
    fn get_stack_access(&mut self, address: Addr) -> Option<Entry<'_, i16, StackAccess>> {
        let node = &mut self.nodes[*self.active_nodes.last()?];
        let offset = signed_distance(node.call.sp.0, address.0);
        ((0..MAX_STACK_WORDS).contains(&offset) && node.call.sp.0 != 0 && !node.call.ends_in_rti())
            .then(|| node.stack_words.entry(offset))
    }

    /// Marks the call results that `operands` read. A store by a later callee is a register save,
    /// not a read.
    fn mark_results_read(&mut self, operands: Operands) {
        let used = operands.used.into_iter().flatten().map(|reg| (reg, false));
        for (reg, is_stored) in used.chain(operands.stored.map(|reg| (reg, true))) {
            if let Some(producer) =
                self.producers[reg.index()].map(|node_index| &self.nodes[node_index])
                && (!is_stored || self.stack.calls().len() <= producer.stack_index)
            {
                self.effects.entry(producer.call.entry).or_default().read_by_caller[reg.index()] =
                    true;
            }
        }
        if let Some(reg) = operands.written {
            self.producers[reg.index()] = None;
        }
    }
}

impl CallNode {
    /// Records an instruction's `operands`, and returns true if any register set changed. A false
    /// result implies that the callers' sets are also up to date.
    fn record_operands(&mut self, operands: Operands) -> bool {
        let before = (self.used, self.stored, self.written);
        for reg in operands.used.into_iter().flatten() {
            self.used[reg.index()] |= !self.written[reg.index()];
        }
        if let Some(reg) = operands.stored {
            self.stored[reg.index()] |= !self.written[reg.index()];
        }
        if let Some(reg) = operands.written {
            self.written[reg.index()] = true;
        }
        before != (self.used, self.stored, self.written)
    }

    fn record_exit(&mut self, machine: &Machine, result: Option<String>) {
        let cpu = machine.cpu;
        let leftover =
            if self.call.ends_in_rti() { 0 } else { signed_distance(cpu[Reg::R6], self.call.sp.0) };
        let leftover = (1..=MAX_STACK_WORDS)
            .contains(&leftover)
            .then(|| (0..leftover).map(|words| Addr(cpu[Reg::R6]).offset(words)));
        let overwritten = self
            .stack_words
            .iter()
            .filter(|&(_, &used)| used == StackAccess::Result)
            .map(|(&words, _)| self.call.sp.offset(words));
        let stack_results = leftover
            .into_iter()
            .flatten()
            .chain(overwritten)
            .map(|word| machine.memory[word])
            .collect();
        self.exit = Some(ExitState { cpu, stack_results });
        if let Some((_, declared)) = &mut self.declared {
            *declared = result;
        }
    }

    /// Returns the inferred arguments and results, formatted. `effects` covers all calls of the
    /// subroutine.
    fn infer_values(&self, effects: RegisterEffects) -> (String, Option<String>) {
        let format_register =
            |cpu: &Cpu, reg: Reg| format!("{reg}={}", format_inferred_word(cpu[reg]));
        let changed =
            |reg: Reg| self.exit.as_ref().is_some_and(|exit| exit.cpu[reg] != self.entry_cpu[reg]);
        let is_restored = |reg: Reg| self.written[reg.index()] && !changed(reg);
        let is_argument =
            |&reg: &Reg| self.used[reg.index()] || (self.stored[reg.index()] && !is_restored(reg));
        let as_argument = |used: &StackAccess| {
            if let &StackAccess::Argument(word) = used {
                Some(format_inferred_word(word))
            } else {
                None
            }
        };
        let mut arguments: Vec<String> =
            self.stack_words.values().filter_map(as_argument).collect();
        arguments.extend(
            GENERAL_REGISTERS
                .into_iter()
                .filter(is_argument)
                .map(|reg| format_register(&self.entry_cpu, reg)),
        );

        let results = self.exit.as_ref().map(|exit| {
            let mut results: Vec<String> =
                exit.stack_results.iter().map(|&word| format_inferred_word(word)).collect();
            let is_result = |reg: &Reg| effects.read_by_caller[reg.index()];
            if results.is_empty() {
                results.extend(
                    GENERAL_REGISTERS
                        .into_iter()
                        .filter(is_result)
                        .map(|reg| format_register(&exit.cpu, reg)),
                );
            }
            if results.is_empty() && effects.changed[Reg::R0.index()] {
                results.push(format_register(&exit.cpu, Reg::R0));
            }
            results.join(", ")
        });
        (arguments.join(", "), results.filter(|results| !results.is_empty()))
    }
}

impl Observer for CallTree {
    fn on_load(&mut self, address: Addr, value: u16) {
        let recorded_depth =
            self.active_nodes.last().map(|&node_index| self.nodes[node_index].stack_index + 1);
        let is_innermost = recorded_depth == Some(self.stack.calls().len());
        match self.get_stack_access(address) {
            Some(Entry::Vacant(word)) if is_innermost => {
                _ = word.insert(StackAccess::Argument(value))
            }
            Some(Entry::Occupied(mut word)) if *word.get() == StackAccess::Result => {
                _ = word.insert(StackAccess::Scratch)
            }
            _ => {}
        }
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        if let Some(word) = self.get_stack_access(address) {
            word.or_insert(StackAccess::Result);
        }
    }

    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        let operands = match instruction {
            Instruction::Trap { vector } => match Trap::from_vector(vector) {
                Some(Trap::Getc | Trap::In) => {
                    Operands { written: Some(Reg::R0), ..Operands::default() }
                }
                Some(Trap::Halt) | None => Operands::default(),
                Some(_) => Operands { used: [Some(Reg::R0), None], ..Operands::default() },
            },
            _ => Operands::from_instruction(instruction),
        };
        for &node_index in self.active_nodes.iter().rev() {
            if !self.nodes[node_index].record_operands(operands) {
                break;
            }
        }
        self.mark_results_read(operands);
        if let Some(change) = self.stack.record_instruction(machine, addr, instruction) {
            self.apply_stack_change(machine, change);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, _: HandlerCause) {
        if let Some(change) = self.stack.record_diversion(machine, from) {
            self.apply_stack_change(machine, change);
        }
    }
}

impl fmt::Display for CallTree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for CallRecord { depth, subroutine, arguments, result, has_returned, .. } in
            self.list_calls()
        {
            write!(f, "{:1$}", "", 2 * depth)?;
            write!(f, "{subroutine}({arguments})")?;
            match result {
                Some(result) => writeln!(f, " -> {result}")?,
                None if has_returned => writeln!(f)?,
                None => writeln!(f, " did not return")?,
            }
        }
        if self.omitted_count > 0 {
            writeln!(f, "... and {}", pluralize(self.omitted_count, "more call"))?;
        }
        Ok(())
    }
}
