//! An exact profile: each instruction is attributed to its source line and its subroutine.
//!
//! Line counts cost one increment per instruction. Subroutine counts are updated only when the call
//! stack changes. A call instruction belongs to the caller, a return to the callee, and top-level
//! code to the program's entry point. If the runtime is hidden, its instructions belong to the
//! subroutine and the line that called it.

mod call_tree;
mod flame_graph;
mod report;
mod tree_picture;

use lc3_interp::{Addr, HandlerCause, Instruction, Machine, Observer};

pub use self::call_tree::{CallRecord, CallTree};
use self::flame_graph::ContextTree;
pub use self::report::{LineProfile, Profile, SubroutineProfile};
use crate::frames::{ChangeCause, ShadowStack, StackChange};
use crate::index::ProgramIndex;

/// The counters of one subroutine.
#[derive(Clone, Copy, Default)]
struct SubroutineCounters {
    calls: u64,
    self_instructions: u64,
    /// Updated only by outermost activations, so that recursive calls are counted once.
    total_instructions: u64,
    /// The instruction count at which the outermost activation began.
    entered_at: u64,
    active_count: u32,
    max_depth: u32,
}

/// An active call: its entry address and its node in the calling context tree.
#[derive(Clone, Copy)]
struct ActiveContext {
    entry: Addr,
    context: u32,
    /// Whether this is a call of the hidden runtime. `entry` and `context` are then the caller's.
    is_hidden: bool,
    /// The address to which the instructions of the hidden runtime are attributed.
    user_address: Addr,
}

/// An observer that collects a [`Profile`].
pub struct Profiler {
    index: ProgramIndex,
    stack: ShadowStack,
    /// The program's entry point, followed by one element for each call in `stack`.
    active_calls: Vec<ActiveContext>,
    /// Indexed by entry address.
    counters: Vec<SubroutineCounters>,
    execution_counts: Box<[u64; Addr::COUNT]>,
    contexts: ContextTree,
    /// The instruction count at the last update of the subroutine counters.
    attributed_until: u64,
    hides_runtime: bool,
}

impl Profiler {
    /// Returns a profiler for a run of the program in `index` that starts in the state `machine`.
    pub fn new(index: &ProgramIndex, machine: &Machine) -> Self {
        let mut profiler = Self {
            index: index.clone(),
            stack: ShadowStack::new(index),
            active_calls: Vec::new(),
            counters: vec![SubroutineCounters::default(); Addr::COUNT],
            execution_counts: vec![0; Addr::COUNT].try_into().expect("one count for each address"),
            contexts: ContextTree::default(),
            attributed_until: machine.instructions,
            hides_runtime: false,
        };
        profiler.push_call(machine.cpu.pc, 1);
        profiler
    }

    /// Attributes the runtime library's instructions to their callers if `hides_runtime` is true.
    /// Those that no user code called, such as the start-up code, are then omitted.
    #[must_use]
    pub fn with_runtime_hidden(self, hides_runtime: bool) -> Self {
        Self { hides_runtime, ..self }
    }

    /// Returns the profile of the run, whose final state is `machine`.
    pub fn finish(mut self, machine: &Machine) -> Profile {
        self.pop_to_depth(0, machine.instructions);
        Profile::new(self)
    }

    /// Returns true if the profile omits the code at `address`.
    #[inline(always)]
    fn is_hidden(&self, address: Addr) -> bool {
        self.hides_runtime && self.index.is_runtime(address)
    }

    fn get_running_call(&self) -> ActiveContext {
        *self.active_calls.last().expect("the entry point is never popped")
    }

    #[inline(always)]
    fn count_execution(&mut self, address: Addr) {
        let address =
            if self.is_hidden(address) { self.get_running_call().user_address } else { address };
        self.execution_counts[address.index()] += 1;
    }

    /// Pushes a call of the hidden runtime from `call_site`.
    fn push_hidden_call(&mut self, call_site: Addr) {
        let caller = self.get_running_call();
        let user_address = if self.is_hidden(call_site) { caller.user_address } else { call_site };
        self.active_calls.push(ActiveContext { is_hidden: true, user_address, ..caller });
    }

    fn push_call(&mut self, entry: Addr, calls: u64) {
        let counters = &mut self.counters[entry.index()];
        if counters.active_count == 0 {
            counters.entered_at = self.attributed_until;
        }
        counters.calls += calls;
        counters.active_count += 1;
        counters.max_depth = counters.max_depth.max(counters.active_count);
        let caller = self.active_calls.last().filter(|caller| !self.is_hidden(caller.entry));
        let context = self.contexts.get_child(caller.map(|caller| caller.context), entry);
        self.active_calls.push(ActiveContext {
            entry,
            context,
            is_hidden: false,
            user_address: entry,
        });
    }

    fn pop_to_depth(&mut self, retained_depth: usize, instruction_count: u64) {
        let running = self.get_running_call();
        self.counters[running.entry.index()].self_instructions +=
            instruction_count - self.attributed_until;
        if !self.is_hidden(running.entry) {
            self.contexts
                .add_instructions(running.context, instruction_count - self.attributed_until);
        }
        self.attributed_until = instruction_count;
        for popped in self.active_calls.drain(retained_depth..).filter(|call| !call.is_hidden) {
            let counters = &mut self.counters[popped.entry.index()];
            counters.active_count -= 1;
            if counters.active_count == 0 {
                counters.total_instructions += instruction_count - counters.entered_at;
            }
        }
    }

    #[inline(never)]
    fn apply_stack_change(&mut self, machine: &Machine, change: StackChange) {
        self.pop_to_depth(change.retained_depth + 1, machine.instructions);
        for depth in change.retained_depth..self.stack.calls().len() {
            let call = self.stack.calls()[depth];
            if self.is_hidden(call.entry) {
                self.push_hidden_call(call.call_site());
            } else {
                self.push_call(call.entry, u64::from(change.cause == ChangeCause::Call));
            }
        }
    }
}

impl Observer for Profiler {
    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        self.count_execution(addr);
        if let Some(change) = self.stack.record_instruction(machine, addr, instruction) {
            self.apply_stack_change(machine, change);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, cause: HandlerCause) {
        if cause != HandlerCause::Interrupt {
            self.count_execution(from);
        }
        if let Some(change) = self.stack.record_diversion(machine, from) {
            self.apply_stack_change(machine, change);
        }
    }
}
