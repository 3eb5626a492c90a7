//! Execution traces, which are the translator's profile data.

use std::ops::Range;

use lc3_interp::{Addr, Cpu};

/// One executed instruction.
#[derive(Clone, Copy)]
pub struct Step {
    pub pc: Addr,
    pub word: u16,
    /// The PC after the instruction.
    pub next: Addr,
    /// The effective address of a load or store. Unspecified for other instructions.
    pub address: Addr,
}

/// A sequence of segments, each a run of consecutively executed instructions.
#[derive(Clone, Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The end index of each segment except the last.
    segment_ends: Vec<usize>,
    /// The registers at each point where recording resumed.
    pub register_snapshots: Vec<[u16; 8]>,
}

impl Trace {
    pub fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.segment_ends.iter().copied());
        let ends = self.segment_ends.iter().copied().chain([self.steps.len()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|segment| !segment.is_empty())
    }

    /// Records that the next step starts from `cpu`, which native code or the host may have
    /// changed.
    pub fn resume_at(&mut self, cpu: &Cpu) {
        if self.steps.last().is_some_and(|last| last.next != cpu.pc) {
            self.end_segment();
        }
        self.register_snapshots.push(cpu.regs);
    }

    /// Ends the current segment, so that the next step starts a new one.
    pub fn end_segment(&mut self) {
        if self.segment_ends.last().copied().unwrap_or(0) != self.steps.len() {
            self.segment_ends.push(self.steps.len());
        }
    }
}
