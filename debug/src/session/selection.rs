//! The selected frame.
//!
//! A stack can be walked only from its innermost frame, so the activations near the selected one are
//! cached. Otherwise a sequence of `up` commands would take quadratic time.

use std::collections::VecDeque;

use crate::frames::Activation;

const MAX_CACHED_FRAMES: usize = 1 << 16;

/// The default selects the innermost frame.
#[derive(Default)]
pub(super) struct FrameSelection {
    /// The backtrace number of the selected frame.
    pub number: usize,
    /// Consecutive activations, starting with the one whose backtrace number is `first_cached`.
    cached: VecDeque<Activation>,
    first_cached: usize,
}

impl FrameSelection {
    /// Returns the activation with the backtrace index `number`, if it is cached.
    pub fn get_cached(&self, number: usize) -> Option<Activation> {
        self.cached.get(number.checked_sub(self.first_cached)?).copied()
    }

    /// Returns the index and activation of frame `number`, or of the outermost frame if there are
    /// too few. Unless that frame is cached, calls `walk` for the activations, innermost first.
    pub fn find_nearest<I: Iterator<Item = Activation>>(
        &mut self,
        number: usize,
        walk: impl FnOnce() -> I,
    ) -> Option<(usize, Activation)> {
        if self.get_cached(number).is_none() {
            self.clear_cache();
            let lookahead = number.min(MAX_CACHED_FRAMES / 2);
            for activation in walk().take(number.saturating_add(lookahead + 1)) {
                if self.cached.len() == MAX_CACHED_FRAMES {
                    self.cached.pop_front();
                    self.first_cached += 1;
                }
                self.cached.push_back(activation);
            }
        }
        let nearest = number.min(self.first_cached + self.cached.len().checked_sub(1)?);
        Some((nearest, self.get_cached(nearest)?))
    }

    /// Discards the cached activations. Call this when the machine state changes.
    pub fn clear_cache(&mut self) {
        self.cached.clear();
        self.first_cached = 0;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use lc3_interp::Addr;

    use super::*;

    #[test]
    fn find_nearest_rarely_walks_the_stack() {
        let frame_count = 3 * MAX_CACHED_FRAMES;
        let (mut selection, walk_count) = (FrameSelection::default(), Cell::new(0));
        let walk = || {
            walk_count.update(|count| count + 1);
            (0..frame_count as u32).map(|depth| Activation { depth, ..Activation::at(Addr(0)) })
        };
        for number in (0..=frame_count).chain((0..frame_count).rev()) {
            let (nearest, activation) = selection.find_nearest(number, walk).unwrap();
            let expected = number.min(frame_count - 1);
            assert_eq!((nearest, activation.depth as usize), (expected, expected));
        }
        assert!(walk_count.get() < 32, "{walk_count:?}");
    }
}
