//! The data of a completed profile, and its text tables.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use lc3_frontend::text::{format_thousands, pluralize};
use lc3_interp::Addr;

use super::{Profiler, flame_graph};

/// The instruction counts of a run, by subroutine and by source line.
#[derive(Debug)]
pub struct Profile {
    /// The subroutines that ran, by decreasing `self_instructions`. Those counts sum to the run's
    /// total.
    pub subroutines: Vec<SubroutineProfile>,
    /// The lines that ran, by decreasing instruction count. Those counts sum to the run's total.
    pub lines: Vec<LineProfile>,
    /// Whether the call depth exceeded [`MAX_CALL_DEPTH`](crate::MAX_CALL_DEPTH). Later
    /// instructions are attributed to the last tracked call.
    pub exceeded_call_depth: bool,
    folded: Vec<String>,
}

/// The counts of one subroutine.
#[derive(Debug, PartialEq, Eq)]
pub struct SubroutineProfile {
    /// The label or function name.
    pub name: String,
    /// The number of calls.
    pub calls: u64,
    /// The number of instructions executed in the subroutine itself.
    pub self_instructions: u64,
    /// The number of instructions including callees. Recursive calls are counted once.
    pub total_instructions: u64,
    /// The maximum number of simultaneous activations.
    pub max_depth: u32,
}

/// The count of one source line, or of one instruction that has no source.
#[derive(Debug, PartialEq, Eq)]
pub struct LineProfile {
    /// The source location, such as `fib.c:4`, or the address.
    pub location: String,
    /// The source text or the disassembly, with control characters escaped.
    pub text: String,
    /// The number of instructions executed.
    pub instructions: u64,
}

impl Profile {
    pub(super) fn new(profiler: Profiler) -> Self {
        let index = &profiler.index;
        let entered = Addr(0)
            .onward()
            .zip(&profiler.counters)
            .filter(|&(entry, counters)| counters.max_depth > 0 && !profiler.is_hidden(entry));
        let mut subroutines: Vec<SubroutineProfile> = entered
            .map(|(entry, counters)| SubroutineProfile {
                name: index.get_subroutine_name(entry),
                calls: counters.calls,
                self_instructions: counters.self_instructions,
                total_instructions: counters.total_instructions,
                max_depth: counters.max_depth,
            })
            .collect();
        subroutines.sort_by_key(|subroutine| Reverse(subroutine.self_instructions));
        Self {
            subroutines,
            lines: count_lines(&profiler),
            exceeded_call_depth: profiler.stack.has_overflowed(),
            folded: profiler.contexts.to_folded_stacks(index),
        }
    }

    /// Formats the subroutine table and the line table, each with at most `max_rows` rows.
    pub fn format_tables(&self, max_rows: usize) -> String {
        let run_total: u64 =
            self.subroutines.iter().map(|subroutine| subroutine.self_instructions).sum();
        let width = format_thousands(run_total).len().max("deepest".len());
        let format_share = |count: u64| {
            format!(
                "{:>width$} {:>5.1}%",
                format_thousands(count),
                100.0 * count as f64 / run_total.max(1) as f64
            )
        };
        let share_width = width + " 100.0%".len();

        let mut text = format!("{}\n\n", pluralize(run_total, "instruction"));
        let _ = writeln!(
            text,
            "{:>share_width$}  {:>share_width$}  {:>width$}  {:>width$}  subroutine",
            "own", "total", "calls", "deepest"
        );
        for SubroutineProfile { name, calls, self_instructions, total_instructions, max_depth } in
            self.subroutines.iter().take(max_rows)
        {
            let (calls, max_depth) =
                (format_thousands(*calls), format_thousands((*max_depth).into()));
            let _ = writeln!(
                text,
                "{}  {}  {calls:>width$}  {max_depth:>width$}  {name}",
                format_share(*self_instructions),
                format_share(*total_instructions)
            );
        }
        if let Some(rest) = self.subroutines.get(max_rows..).filter(|rest| !rest.is_empty()) {
            let self_instructions =
                rest.iter().map(|subroutine| subroutine.self_instructions).sum();
            let _ = writeln!(
                text,
                "{}  in {}",
                format_share(self_instructions),
                pluralize(rest.len() as u64, "other subroutine")
            );
        }

        let lines = &self.lines[..max_rows.min(self.lines.len())];
        let location_width =
            lines.iter().map(|line| line.location.chars().count()).max().unwrap_or(0);
        let _ = writeln!(text, "\n{:>share_width$}  line", "instructions");
        for line in lines {
            let _ = writeln!(
                text,
                "{}  {:location_width$}  {}",
                format_share(line.instructions),
                line.location,
                line.text
            );
        }
        text
    }

    /// Renders the flame graph as an SVG document with the heading `title`.
    pub fn render_flame_graph(&self, title: &str) -> io::Result<Vec<u8>> {
        flame_graph::render_svg(&self.folded, title)
    }
}

fn count_lines(profiler: &Profiler) -> Vec<LineProfile> {
    let index = &profiler.index;
    let counts = Addr(0).onward().zip(profiler.execution_counts.iter());
    let mut by_location: BTreeMap<String, (Addr, u64)> = BTreeMap::new();
    for (addr, &count) in counts.filter(|&(addr, &count)| count > 0 && !profiler.is_hidden(addr)) {
        by_location.entry(index.format_location(addr)).or_insert((addr, 0)).1 += count;
    }
    let mut lines: Vec<_> = by_location.into_iter().collect();
    lines.sort_by_key(|&(_, (first, count))| (Reverse(count), first));
    let line = |(location, (first, instructions))| LineProfile {
        location,
        text: index.get_source_text(first).trim().to_owned(),
        instructions,
    };
    lines.into_iter().map(line).collect()
}
