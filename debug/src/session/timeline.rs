//! A recorded run that supports reverse execution.
//!
//! A point in the run is identified by its instruction count. Seeking restores the nearest earlier
//! snapshot and runs natively from there, replaying the logged input and suppressing repeated
//! output. The snapshot interval grows with the run, which bounds both the number of snapshots and
//! the relative cost of a seek.
//!
//! An edit is logged as a patch, which is reapplied whenever the run reaches its instruction count.
//! Making an edit discards the recording after that count, so replay stays deterministic.

use std::collections::BTreeMap;

use lc3_engine::Engine;
use lc3_interp::{Console, Input, InputLog, Machine, Observer, Patience, Stop};

use super::{Host, InputSource};
use crate::frames::{Edit, Patch, PauseBeforeFetch, RunHistory};

/// The minimum number of instructions between snapshots. In a long run the interval is one
/// sixteenth of the instruction count.
const MIN_SNAPSHOT_INTERVAL: u64 = 1 << 22;
/// If the snapshots exceed either of these limits, alternate snapshots are dropped.
const MAX_SNAPSHOTS: usize = 400;
const MAX_PAGED_WORDS: u64 = 1 << 28;

/// The numbers of console reads and writes so far.
#[derive(Clone, Copy, Default)]
struct IoPosition {
    read_count: u64,
    write_count: u64,
}

struct Snapshot {
    machine: Machine,
    io_position: IoPosition,
    /// The number of edits that `machine` includes.
    edit_count: usize,
}

#[derive(Default)]
struct IoState {
    input_log: InputLog,
    position: IoPosition,
    /// The number of output bytes already forwarded to the host's console.
    forwarded_count: u64,
}

/// A console that uses the host's `console` only for input and output that are not yet recorded.
struct ReplayConsole<'a> {
    io: &'a mut IoState,
    console: &'a mut dyn Console,
}

impl Console for ReplayConsole<'_> {
    fn write(&mut self, byte: u8) {
        self.io.position.write_count += 1;
        if self.io.position.write_count > self.io.forwarded_count {
            self.io.forwarded_count += 1;
            self.console.write(byte);
        }
    }

    fn read(&mut self, mode: Patience) -> Input {
        self.io.input_log.replay_or_record(&mut self.io.position.read_count, self.console, mode)
    }
}

impl IoState {
    /// Runs `engine` on `host` for at most `budget` instructions: in the interpreter if there is an
    /// `observer`, otherwise natively.
    fn run_engine(
        &mut self,
        engine: &mut Engine,
        host: &mut dyn Host,
        budget: u64,
        mut observer: Option<&mut impl Observer>,
    ) -> Stop {
        host.run(engine, budget, &mut |engine, console, budget| {
            let console = &mut ReplayConsole { io: self, console };
            match observer.as_deref_mut() {
                Some(observer) => engine.run_observed(console, budget, observer),
                None => engine.run(console, budget),
            }
        })
    }
}

pub(super) struct Timeline {
    pub engine: Engine,
    /// Keyed by instruction count. The first is always the initial state.
    snapshots: BTreeMap<u64, Snapshot>,
    /// Every edit, in execution order.
    edits: Vec<Edit>,
    /// The number of edits that the current state includes.
    edit_count: usize,
    io: IoState,
    /// Whether a restart discards the input log.
    is_interactive: bool,
    /// The instruction count and stop reason at which the program halts, if known.
    halt: Option<(u64, Stop)>,
}

impl Timeline {
    pub fn new(engine: Engine, input: InputSource) -> Self {
        let input_log = match &input {
            InputSource::Bytes(bytes) => InputLog::from_keys(bytes),
            InputSource::Interactive | InputSource::Stream => InputLog::default(),
        };
        let mut timeline = Self {
            engine,
            snapshots: BTreeMap::new(),
            edits: Vec::new(),
            edit_count: 0,
            io: IoState { input_log, ..IoState::default() },
            is_interactive: input == InputSource::Interactive,
            halt: None,
        };
        timeline.take_snapshot();
        timeline
    }

    pub fn machine(&self) -> &Machine {
        self.engine.machine()
    }

    pub fn instruction_count(&self) -> u64 {
        self.machine().instructions
    }

    /// Returns the inputs that produced the current state.
    pub fn history(&self) -> RunHistory<'_> {
        let (_, first) =
            self.snapshots.first_key_value().expect("the initial state has a snapshot");
        let edits = &self.edits[..self.edit_count];
        RunHistory { initial: &first.machine, input_log: &self.io.input_log, edits }
    }

    /// Returns the stop reason if the program halts at the current instruction count.
    pub fn halt_reason(&self) -> Option<Stop> {
        self.halt.filter(|&(count, _)| count == self.instruction_count()).map(|(_, stop)| stop)
    }

    /// Restores the initial state, and discards the edits and the recorded run.
    pub fn restart(&mut self) {
        let start = self.history().initial.instructions;
        self.restore_snapshot(start);
        self.snapshots.split_off(&(start + 1));
        if self.is_interactive {
            self.io.input_log = InputLog::default();
        }
        (self.io.forwarded_count, self.edits, self.halt) = (0, Vec::new(), None);
    }

    /// Makes `initial` the current state and the start of the run. The timeline must have been
    /// restarted.
    pub fn replace_initial_state(&mut self, initial: &Machine) {
        self.engine.restore(initial);
        self.snapshots.clear();
        self.take_snapshot();
    }

    /// Runs until a stop or the instruction count `limit`: in the interpreter if there is an
    /// `observer`, otherwise natively. Applying a logged edit pauses the run.
    pub fn run(
        &mut self,
        host: &mut dyn Host,
        limit: u64,
        mut observer: Option<&mut impl Observer>,
    ) -> Stop {
        loop {
            if let Some(stop) = self.halt_reason() {
                return stop;
            }
            let start = self.instruction_count();
            let next_edit = self.edits.get(self.edit_count).map(|edit| edit.instruction_count);
            let next_snapshot = self.find_snapshot(start) + MIN_SNAPSHOT_INTERVAL.max(start / 16);
            let budget =
                limit.min(next_snapshot).min(next_edit.unwrap_or(u64::MAX)).saturating_sub(start);
            let stop = self.io.run_engine(&mut self.engine, host, budget, observer.as_deref_mut());
            let end = self.instruction_count();
            if let Stop::Halt { .. } = stop {
                self.halt = Some((end, stop));
            }
            if next_edit == Some(end) {
                self.apply_pending_edits(host);
                return self.halt_reason().unwrap_or(Stop::Paused);
            }
            if end >= next_snapshot && !self.snapshots.contains_key(&end) {
                self.take_snapshot();
            }
            if stop != Stop::Limit || end >= limit {
                return stop;
            }
        }
    }

    /// Restores the state at the earlier instruction count `target`. Returns an error if the replay
    /// stops before `target`. The engine must have no breakpoints.
    pub fn seek(&mut self, host: &mut dyn Host, target: u64) -> Result<(), Stop> {
        self.restore_snapshot(self.find_snapshot(target));
        self.apply_pending_edits(host);
        while self.instruction_count() < target {
            match self.run(host, target, None::<&mut ()>) {
                Stop::Limit | Stop::Paused => {}
                _ if self.instruction_count() == target => {}
                stop => return Err(stop),
            }
        }
        self.take_pending_interrupt(host);
        Ok(())
    }

    /// Takes a snapshot unless a recent one exists, so that seeking to the current state is fast.
    pub fn ensure_recent_snapshot(&mut self) {
        let count = self.instruction_count();
        if count - self.find_snapshot(count) > MIN_SNAPSHOT_INTERVAL / 64 {
            self.take_snapshot();
        }
    }

    /// Applies `patch`, and discards the recorded run after the current instruction.
    pub fn record_edit(&mut self, patch: Patch) {
        let Machine { instructions: instruction_count, cpu, .. } = *self.machine();
        self.halt = self.halt.filter(|&(count, _)| count == instruction_count);
        self.snapshots.split_off(&instruction_count.max(self.history().initial.instructions + 1));
        self.io.forwarded_count = self.io.position.write_count;
        self.edits.truncate(self.edit_count);
        self.edits.push(Edit {
            instruction_count,
            cpu,
            read_count: self.io.position.read_count,
            patch,
        });
        self.apply_next_edit();
    }

    /// Calls `action` with the engine and a run function, and then restores the machine state.
    pub fn run_isolated<T>(
        &mut self,
        host: &mut dyn Host,
        action: impl FnOnce(&mut Engine, &mut dyn FnMut(&mut Engine, u64) -> Stop) -> T,
    ) -> T {
        let (machine, position) = (self.machine().clone(), self.io.position);
        let forwarded_count = std::mem::replace(&mut self.io.forwarded_count, position.write_count);
        let result = action(&mut self.engine, &mut |engine, budget| {
            self.io.run_engine(engine, host, budget, None::<&mut ()>)
        });
        self.engine.restore(&machine);
        (self.io.position, self.io.forwarded_count) = (position, forwarded_count);
        result
    }

    fn take_pending_interrupt(&mut self, host: &mut dyn Host) {
        if self.halt_reason().is_none() {
            self.io.run_engine(&mut self.engine, host, 1, Some(&mut PauseBeforeFetch));
        }
    }

    /// Applies the logged edits at the current instruction count.
    fn apply_pending_edits(&mut self, host: &mut dyn Host) {
        while let Some(edit) = self.edits.get(self.edit_count)
            && edit.instruction_count == self.instruction_count()
        {
            if edit.cpu != self.machine().cpu || edit.read_count > self.io.position.read_count {
                self.take_pending_interrupt(host);
            }
            self.apply_next_edit();
        }
    }

    fn apply_next_edit(&mut self) {
        let Edit { instruction_count, cpu, patch, .. } = &self.edits[self.edit_count];
        patch.apply(&mut self.engine);
        // Changing the PC resumes a program that has halted.
        self.halt.take_if(|(count, _)| count == instruction_count && patch.cpu.pc != cpu.pc);
        self.edit_count += 1;
    }

    /// Returns the instruction count of the last snapshot at or before `target`, or of the initial
    /// snapshot if there is none.
    fn find_snapshot(&self, target: u64) -> u64 {
        let latest = self.snapshots.range(..=target).next_back();
        latest.map_or(self.history().initial.instructions, |(&count, _)| count)
    }

    fn restore_snapshot(&mut self, instruction_count: u64) {
        let snapshot = &self.snapshots[&instruction_count];
        self.engine.restore(&snapshot.machine);
        (self.io.position, self.edit_count) = (snapshot.io_position, snapshot.edit_count);
    }

    fn take_snapshot(&mut self) {
        let paged_words: u64 = self.snapshots.values().map(|it| it.machine.paged().words()).sum();
        if self.snapshots.len() > MAX_SNAPSHOTS || paged_words > MAX_PAGED_WORDS {
            let mut alternate = [true, false].into_iter().cycle();
            self.snapshots.retain(|_, _| alternate.next() == Some(true));
        }
        let machine = self.machine().clone();
        let snapshot =
            Snapshot { machine, io_position: self.io.position, edit_count: self.edit_count };
        self.snapshots.insert(self.instruction_count(), snapshot);
    }
}
