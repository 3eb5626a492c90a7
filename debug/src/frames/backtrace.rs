//! Backtraces, abbreviated to fit on a screen.
//!
//! Innermost frames are kept until a subroutine has occurred three times. Outermost frames are kept
//! until a subroutine repeats. The frames in between are only counted, so memory use does not
//! depend on the stack depth.

use std::collections::VecDeque;
use std::fmt;

use lc3_frontend::text::pluralize;
use lc3_interp::{Addr, InputLog, Machine};
use rustc_hash::FxHashMap;

use super::{Activation, Activations, Frame, FrameScope, StackWalker, filter_visible};
use crate::index::ProgramIndex;

const MAX_INNER_FRAMES: usize = 10;
const MAX_OUTER_FRAMES: usize = 6;
const MAX_REPEATS: usize = 3;
/// The maximum number of omitted subroutines that are named.
const MAX_NAMED_SUBROUTINES: usize = 3;

/// The call stack of a stopped run. It displays as one line for each frame, innermost first.
#[derive(Clone, Debug)]
pub struct Backtrace {
    shown_frames: Vec<Frame>,
    /// The number of `shown_frames` that precede the omitted frames.
    inner_count: usize,
    omitted: Vec<(String, u64)>,
    depth: u64,
    is_complete: bool,
    dominant_subroutine: Option<String>,
    library_call: Option<Addr>,
}

/// The two ends of a call stack, and the frame counts of the omitted middle.
struct AbridgedStack {
    inner: Vec<Activation>,
    outer: VecDeque<Activation>,
    /// The number of omitted frames of each subroutine, keyed by entry address.
    omitted_counts: FxHashMap<Addr, u64>,
    frame_count: u64,
    /// Whether the walk reached the top-level code.
    is_complete: bool,
}

impl AbridgedStack {
    fn new(index: &ProgramIndex, activations: impl Iterator<Item = Activation>) -> Self {
        let mut is_complete = false;
        let mut activations =
            filter_visible(index, activations.inspect(|it| is_complete |= it.is_outermost));
        let key = |activation: &Activation| activation.subroutine_address(index);
        let mut inner: Vec<Activation> =
            activations.by_ref().take(MAX_INNER_FRAMES + MAX_OUTER_FRAMES).collect();
        let count_occurrences = |list: &[Activation], target: &Activation| {
            list.iter().filter(|other| key(other) == key(target)).count()
        };
        let first_excess = (0..inner.len()).find(|&position| {
            count_occurrences(&inner[..position], &inner[position]) == MAX_REPEATS
        });
        let is_short = inner.len() <= MAX_INNER_FRAMES;
        let rest = inner.split_off(if is_short {
            inner.len()
        } else {
            first_excess.unwrap_or(MAX_INNER_FRAMES).min(MAX_INNER_FRAMES)
        });

        let (mut outer, mut omitted_counts) = (VecDeque::new(), FxHashMap::default());
        let mut frame_count = inner.len() as u64;
        for activation in rest.into_iter().chain(activations) {
            if outer.len() == MAX_OUTER_FRAMES
                && let Some(dropped) = outer.pop_front()
            {
                *omitted_counts.entry(key(&dropped)).or_default() += 1;
            }
            outer.push_back(activation);
            frame_count += 1;
        }
        let ends = outer.make_contiguous();
        let last_repeat = (0..ends.len())
            .rfind(|&position| count_occurrences(&ends[position..], &ends[position]) > 1);
        for dropped in outer.drain(..last_repeat.map_or(0, |position| position + 1)) {
            *omitted_counts.entry(key(&dropped)).or_default() += 1;
        }
        Self { inner, outer, omitted_counts, frame_count, is_complete }
    }

    /// Returns the entry address and frame count of each omitted subroutine, most frequent first.
    fn rank_omitted_subroutines(&self) -> Vec<(Addr, u64)> {
        let mut ranking: Vec<_> = self.omitted_counts.clone().into_iter().collect();
        ranking.sort_by_key(|&(entry, count)| (std::cmp::Reverse(count), entry));
        ranking
    }
}

impl Backtrace {
    /// Returns the call stack of `machine`, whose run started in the state `initial` and read the
    /// input in `input_log`.
    pub fn capture(
        index: &ProgramIndex,
        initial: &Machine,
        input_log: &InputLog,
        machine: &Machine,
    ) -> Self {
        StackWalker::new(index, initial).capture_backtrace(initial, input_log, machine)
    }

    pub(crate) fn new(index: &ProgramIndex, machine: &Machine, activations: Activations) -> Self {
        let stack = match activations {
            Activations::Replayed(activations) => AbridgedStack::new(index, activations),
            Activations::Unwound(activations) => {
                let mut skipped = Vec::new();
                let mut stack = AbridgedStack::new(index, activations.abridged(&mut skipped));
                for (entry, count) in Addr(0).onward().zip(skipped).filter(|&(_, it)| it > 0) {
                    stack.frame_count += count;
                    *stack.omitted_counts.entry(entry).or_default() += count;
                }
                stack
            }
        };
        let outer_numbers = stack.frame_count - stack.outer.len() as u64..;
        let numbered = (0..).zip(&stack.inner).chain(outer_numbers.zip(&stack.outer));
        let describe_frame = |(number, &activation)| {
            FrameScope::new(index, machine, activation).describe_frame(number)
        };
        let ranking = stack.rank_omitted_subroutines();
        let user_frame = stack.inner.iter().find(|activation| !index.is_runtime(activation.pc));
        let dominant =
            ranking.first().map(|it| it.0).or(user_frame.map(|it| it.subroutine_address(index)));
        Self {
            shown_frames: numbered.map(describe_frame).collect(),
            omitted: ranking
                .iter()
                .map(|&(entry, count)| (index.get_subroutine_name(entry), count))
                .collect(),
            inner_count: stack.inner.len(),
            depth: stack.frame_count,
            is_complete: stack.is_complete,
            library_call: user_frame.filter(|it| it.depth > 0).map(|it| it.pc),
            dominant_subroutine: dominant
                .filter(|_| stack.is_complete)
                .map(|entry| index.get_subroutine_name(entry)),
        }
    }

    /// Returns the innermost and outermost frames, innermost first. A gap in their numbers
    /// corresponds to the [omitted](Self::omitted) frames.
    pub fn frames(&self) -> &[Frame] {
        &self.shown_frames
    }

    /// Returns the name and frame count of each subroutine in the omitted middle of the stack, most
    /// frequent first.
    pub fn omitted(&self) -> &[(String, u64)] {
        &self.omitted
    }

    /// Returns true if the stack could be read up to the top-level code.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Returns the number of frames, including omitted frames and the top-level frame.
    pub fn depth(&self) -> u64 {
        self.depth
    }

    /// Returns the address of the user's call instruction, if the run stopped in the C runtime.
    pub fn library_call(&self) -> Option<Addr> {
        self.library_call
    }

    /// Returns the name of the subroutine with the most omitted frames, and the stack depth. If no
    /// frames are omitted, names the innermost user subroutine. Returns `None` if the backtrace is
    /// incomplete.
    pub fn dominant_subroutine(&self) -> Option<(&str, u64)> {
        Some((self.dominant_subroutine.as_deref()?, self.depth))
    }
}

/// Formats `omitted` as in `even, 5,000 more times; odd, 4,999 more times`.
pub(crate) fn format_omitted_frames(omitted: &[(String, u64)]) -> String {
    let (named, others) = omitted.split_at(omitted.len().min(MAX_NAMED_SUBROUTINES));
    let format =
        |(name, count): &(String, u64)| format!("{name}, {}", pluralize(*count, "more time"));
    let mut parts: Vec<String> = named.iter().map(format).collect();
    let other_count: u64 = others.iter().map(|(_, count)| count).sum();
    parts.extend((other_count > 0).then(|| pluralize(other_count, "other call")));
    parts.join("; ")
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let write_frames = |f: &mut fmt::Formatter, list: &[Frame]| {
            list.iter().try_for_each(|frame| writeln!(f, "#{:<2} {frame}", frame.number))
        };
        let (inner, outer) = self.shown_frames.split_at(self.inner_count);
        write_frames(f, inner)?;
        if !self.omitted.is_empty() {
            writeln!(f, "    ... {}", format_omitted_frames(&self.omitted))?;
        }
        write_frames(f, outer)?;
        if !self.is_complete {
            writeln!(f, "    (the outer frames could not be read from the stack)")?;
        }
        Ok(())
    }
}
