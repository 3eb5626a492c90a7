//! A debugging session with forward and reverse execution.
//!
//! A [`Session`] executes a [`Command`] and returns an [`Event`]. The client parses user input,
//! renders events, and provides the guest's console as a [`Host`].

mod breakpoints;
mod call;
mod command;
mod error;
mod evaluate;
mod event;
mod execution;
mod expression;
mod host;
mod inspect;
mod linkage_monitor;
mod location;
mod records;
mod reload;
mod reverse;
mod selection;
mod stop_condition;
mod timeline;
mod watchpoint;

use std::cell::RefCell;
use std::collections::VecDeque;

use lc3_engine::Engine;
use lc3_frontend::abi::symbols;
use lc3_interp::{Addr, Machine};

use self::breakpoints::{BreakpointTable, Trigger};
pub use self::command::{
    CallArgument, CodeLocation, Command, FrameSelector, ResumeMode, StepUnit, ValueFormat,
};
pub use self::error::SessionError;
pub use self::event::{
    BreakpointHit, BreakpointInfo, BreakpointKind, CallOutcome, Event, HitCause, ReturnValue,
    StopEvent, StopReason,
};
pub use self::expression::{Expression, SyntaxError};
pub use self::host::{Host, InputSource, Slice};
use self::linkage_monitor::LinkageMonitor;
pub use self::records::{BindingInfo, FrameSlot, Link, LinkKind, Owner, SlotKind, StackSection};
use self::selection::FrameSelection;
use self::timeline::Timeline;
use crate::frames::{
    Activation, Activations, Backtrace, CallStack, Frame, FrameScope, Patch, StackWalker,
    filter_visible,
};
use crate::index::ProgramIndex;

/// The maximum number of frames in [`Event::Frames`].
const MAX_LISTED_FRAMES: usize = 100_000;

/// A debugging session for one program. It is `Send` and `'static`.
pub struct Session {
    index: ProgramIndex,
    timeline: Timeline,
    breakpoints: BreakpointTable,
    /// Shared with the scopes in which expressions are evaluated.
    walker: RefCell<StackWalker>,
    linkage_monitor: Option<LinkageMonitor>,
    selection: FrameSelection,
}

impl Session {
    /// Returns a session for the program in `index`. The machine of `engine` is the initial state.
    pub fn new(index: &ProgramIndex, engine: Engine, input: InputSource) -> Self {
        Self {
            index: index.clone(),
            walker: StackWalker::new(index, engine.machine()).into(),
            linkage_monitor: None,
            timeline: Timeline::new(engine, input),
            breakpoints: BreakpointTable::default(),
            selection: FrameSelection::default(),
        }
    }

    /// Returns the index of the program.
    pub fn index(&self) -> &ProgramIndex {
        &self.index
    }

    /// Returns the current machine state.
    pub fn machine(&self) -> &Machine {
        self.timeline.machine()
    }

    /// Returns the PC of the selected frame.
    pub fn get_selected_pc(&mut self) -> Addr {
        self.get_selected_scope().activation.pc
    }

    /// Returns the labels, functions and variables that are visible in the selected frame.
    pub fn list_symbols(&mut self) -> Vec<String> {
        let scope = self.get_selected_scope();
        let program = &scope.index.program;
        let variables =
            scope.variables().chain(scope.nonlocal_variables()).chain(&program.debug.globals);
        let variables = variables.map(|it| it.name.as_str());
        let names = variables.chain(program.symbols.iter().map(|(name, _)| name));
        names.filter(|name| !symbols::is_reserved(name)).map(str::to_owned).collect()
    }

    /// Executes `command`, running the program on `host` if necessary, and returns the result.
    pub fn execute(
        &mut self,
        command: Command,
        host: &mut dyn Host,
    ) -> Result<Event, SessionError> {
        Ok(match command {
            Command::AddBreakpoint { location, condition, is_temporary } => {
                Event::BreakpointAdded(self.add_breakpoint(location, condition, is_temporary)?)
            }
            Command::AddWatchpoint { expression, condition } => {
                Event::BreakpointAdded(self.add_watchpoint(expression, condition)?)
            }
            Command::DeleteBreakpoints(numbers) => {
                self.breakpoints.delete(&numbers).map(|()| Event::Done)?
            }
            Command::ClearBreakpoints(location) => {
                Event::BreakpointsCleared(self.clear_breakpoints(location.as_ref())?)
            }
            Command::EnableBreakpoints { numbers, is_enabled } => {
                self.breakpoints.set_enabled(&numbers, is_enabled).map(|()| Event::Done)?
            }
            Command::SetCondition(number, condition) => {
                let (breakpoints, scope) = self.split_innermost_scope();
                breakpoints.set_condition(number, condition, scope).map(|()| Event::Done)?
            }
            Command::CheckLinkage(preserved) => {
                self.set_linkage_check(host, preserved).map_or(Event::Done, Event::Stopped)
            }
            Command::ListBreakpoints => Event::Breakpoints(self.breakpoints.list()),
            Command::Restart => Event::Stopped(self.restart()),
            Command::Start => {
                let at_entry = self.restart();
                Event::Stopped(self.run_startup_code(host)?.unwrap_or(at_entry))
            }
            Command::Run => Event::Stopped(self.run_from_start(host)?),
            Command::Until(location) => Event::Stopped(self.resume_until(host, location.as_ref())?),
            Command::Resume(mode, count) => Event::Stopped(self.resume(host, mode, count)?),
            Command::Backtrace => Event::Backtrace(self.capture_backtrace()?),
            Command::ListFrames(count) => self.list_frames(count)?,
            Command::InspectStack => Event::Stack(self.describe_stack()?),
            Command::InspectDisplay => Event::Display(self.describe_display()),
            Command::ListBindings => Event::Bindings(self.describe_bindings()),
            Command::SelectFrame(selector) => Event::FrameSelected(self.select_frame(selector)?),
            Command::InspectFrame(selector) => {
                Event::FrameLayout(self.select_frame(selector)?, self.describe_selected_record())
            }
            Command::ListArguments => Event::Variables(self.list_variables(|it| it.is_parameter)?),
            Command::ListLocals => Event::Variables(self.list_variables(|it| !it.is_parameter)?),
            Command::Evaluate(expression, format) => {
                let value = self.format_expression(&expression, format)?;
                Event::Value(expression, value)
            }
            Command::ReadMemory { address, count, format } => {
                let start = self.evaluate_address(&address)?;
                Event::Memory(self.read_memory(start, count, format), format)
            }
            Command::Assign { target, value } => {
                self.assign(&target, &value).map(|()| Event::Done)?
            }
            Command::Call { subroutine, arguments } => {
                self.call_subroutine(host, &subroutine, &arguments)?
            }
        })
    }

    /// Applies `patch`, and discards the recorded run after the current instruction.
    fn apply_edit(&mut self, patch: Patch) {
        self.discard_later_analyses();
        self.selection.clear_cache();
        self.timeline.record_edit(patch);
    }

    /// Discards what is known about the run after the current instruction, which is about to
    /// change.
    fn discard_later_analyses(&mut self) {
        let machine = self.timeline.machine();
        self.walker.get_mut().discard_later_replay(self.timeline.history(), machine);
        if let Some(monitor) = &mut self.linkage_monitor {
            monitor.record_divergence(machine.instructions);
        }
    }

    /// Iterates over all activations, innermost first.
    fn walk_stack(&mut self) -> Activations<'_> {
        self.walker.get_mut().walk(self.timeline.history(), self.timeline.machine())
    }

    /// Iterates over the activations that a backtrace shows, innermost first.
    fn walk_visible_frames(&mut self) -> impl Iterator<Item = Activation> {
        let activations =
            self.walker.get_mut().walk(self.timeline.history(), self.timeline.machine());
        filter_visible(&self.index, activations)
    }

    /// Returns the activation with the backtrace index `number`.
    fn find_activation(&mut self, number: usize) -> Option<Activation> {
        self.walk_visible_frames().nth(number)
    }

    fn get_scope(&self, activation: Activation) -> FrameScope<'_> {
        let stack = Some(CallStack { walker: &self.walker, history: self.timeline.history() });
        FrameScope { index: &self.index, machine: self.machine(), activation, stack }
    }

    fn get_selected_scope(&mut self) -> FrameScope<'_> {
        let number = self.selection.number;
        let activation = self.selection.get_cached(number).or_else(|| self.find_activation(number));
        self.get_scope(activation.unwrap_or(Activation::at(self.machine().cpu.pc)))
    }

    fn capture_backtrace(&mut self) -> Result<Backtrace, SessionError> {
        self.find_activation(0).ok_or(SessionError::NoFrames)?;
        let machine = self.timeline.machine();
        let activations = self.walker.get_mut().walk(self.timeline.history(), machine);
        Ok(Backtrace::new(&self.index, machine, activations))
    }

    /// Returns the innermost `count` frames or, if `count` is negative, the outermost ones.
    fn list_frames(&mut self, count: i32) -> Result<Event, SessionError> {
        let limit = count.unsigned_abs() as usize;
        if limit > MAX_LISTED_FRAMES {
            return Err(SessionError::TooManyFrames(MAX_LISTED_FRAMES));
        }
        self.find_activation(0).ok_or(SessionError::NoFrames)?;
        let (mut listed, mut has_more) = (VecDeque::new(), false);
        for numbered in (0..).zip(self.walk_visible_frames()) {
            if listed.len() == limit {
                has_more = count >= 0;
                if has_more {
                    break;
                }
                listed.pop_front();
            }
            listed.push_back(numbered);
        }
        let describe = |(number, activation)| self.get_scope(activation).describe_frame(number);
        Ok(Event::Frames(listed.into_iter().map(describe).collect(), has_more))
    }

    fn select_frame(&mut self, selector: FrameSelector) -> Result<Frame, SessionError> {
        let requested = match selector {
            FrameSelector::Number(number) => number.into(),
            FrameSelector::Relative(offset) => offset.saturating_add(self.selection.number as i64),
        };
        let (walker, timeline) = (self.walker.get_mut(), &self.timeline);
        let nearest = self.selection.find_nearest(usize::try_from(requested).unwrap_or(0), || {
            filter_visible(&self.index, walker.walk(timeline.history(), timeline.machine()))
        });
        let (number, activation) = nearest.ok_or(SessionError::NoFrames)?;
        if number == self.selection.number && number as i64 != requested {
            return Err(match requested {
                ..0 => SessionError::InnermostFrame,
                _ => SessionError::OutermostFrame,
            });
        }
        self.selection.number = number;
        Ok(self.get_scope(activation).describe_frame(number as u64))
    }

    fn add_breakpoint(
        &mut self,
        location: Option<CodeLocation>,
        condition: Option<Expression>,
        is_temporary: bool,
    ) -> Result<BreakpointInfo, SessionError> {
        let addresses = self.resolve_optional_location(location.as_ref())?;
        let location = self.qualify_location(location, addresses[0]);
        let scope =
            FrameScope::new(&self.index, self.timeline.machine(), Activation::at(addresses[0]));
        self.breakpoints.insert(
            Trigger::Code { location, addresses, is_temporary },
            condition,
            scope,
        )
    }

    fn clear_breakpoints(
        &mut self,
        location: Option<&CodeLocation>,
    ) -> Result<Vec<u32>, SessionError> {
        let addresses = self.resolve_optional_location(location)?;
        let numbers = self.breakpoints.delete_at(&addresses);
        if numbers.is_empty() {
            return Err(SessionError::NoBreakpointAt(self.index.format_location(addresses[0])));
        }
        Ok(numbers)
    }

    fn add_watchpoint(
        &mut self,
        expression: Expression,
        condition: Option<Expression>,
    ) -> Result<BreakpointInfo, SessionError> {
        let names: Vec<_> = [&expression]
            .into_iter()
            .chain(&condition)
            .flat_map(|it| it.tree.collect_names())
            .collect();
        let activation = self.get_selected_scope().find_declaring_scope(&names).activation;
        let caller = self.walk_stack().nth(activation.depth as usize + 1);
        let (breakpoints, current) = self.split_innermost_scope();
        let scope = FrameScope { activation, ..current };
        breakpoints.add_watchpoint(expression, condition, scope, caller.map(|it| it.pc.next()))
    }
}
