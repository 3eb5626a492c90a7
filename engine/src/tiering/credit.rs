//! The policy for baseline compilation: an account that time saved pays into, and that compile time
//! is charged to.
//!
//! Uncompiled code is compiled as soon as it is reached, as long as the account has credit. Native
//! execution earns a part of the time that it saves. Interpretation earns a sixteenth of its time,
//! which bounds the overhead on a program whose code is never reused. An address that is
//! reached repeatedly is evidently reused, and may overdraw the account.
//!
//! Credit is measured in sixteenths of the time of an interpreted instruction. The costs are for
//! the default `hot_threshold`, and scale with it.

use lc3_interp::Addr;

use crate::Options;

const CREDIT_PER_INTERPRETED_INSTRUCTION: i64 = 1;
const CREDIT_PER_NATIVE_INSTRUCTION: i64 = 14;
/// The number of requests for one address that allows an overdraft.
const MIN_OVERDRAFT_REQUESTS: u64 = 3;
/// The initial credit and the limits of the balance, as multiples of `hot_threshold`.
const INITIAL_CREDIT: i64 = 4;
const MAX_OVERDRAFT: i64 = 48;
const MAX_CREDIT: i64 = 512;
/// The cost of installing a region, which is mostly system calls, in compiled instructions.
const INSTALL_COST: i64 = 128;
/// The number of compiled instructions that cost `hot_threshold` units of credit.
const INSTRUCTIONS_PER_THRESHOLD: i64 = 128;
/// The minimum interval between two samples of the interpreter's PC is `hot_threshold` divided by
/// this.
const SAMPLES_PER_THRESHOLD: u64 = 64;
/// The maximum number of guest instructions in a baseline region.
const MAX_REGION_LENGTH: usize = 512;
/// The maximum number of addresses that wait to be compiled together.
const MAX_PENDING_ROOTS: usize = 64;

pub struct CompileCredit {
    hot_threshold: u64,
    balance: i64,
    /// The number of instructions to interpret before the first compilation.
    initial_delay: u64,
    /// The uncompiled addresses that were reached since the last compilation, oldest first, each with
    /// its number of requests.
    pending_roots: Vec<(Addr, u64)>,
}

impl CompileCredit {
    pub fn new(hot_threshold: u64) -> CompileCredit {
        let balance = hot_threshold.cast_signed() * INITIAL_CREDIT;
        CompileCredit {
            hot_threshold,
            balance,
            initial_delay: hot_threshold / 2,
            pending_roots: Vec::new(),
        }
    }

    /// Records that `root` needs baseline code. If a region may be compiled now, returns `root`
    /// and then all the waiting roots, newest first.
    pub fn request_roots(&mut self, root: Addr) -> Option<Vec<Addr>> {
        let request_count = match self.pending_roots.iter_mut().find(|(other, _)| *other == root) {
            Some((_, count)) => {
                *count += 1;
                *count
            }
            None => {
                if self.pending_roots.len() == MAX_PENDING_ROOTS {
                    self.pending_roots.remove(0);
                }
                self.pending_roots.push((root, 1));
                1
            }
        };
        let overdraft = if request_count >= MIN_OVERDRAFT_REQUESTS { MAX_OVERDRAFT } else { 0 };
        let is_affordable = self.balance + overdraft * self.hot_threshold.cast_signed() >= 0;
        (self.initial_delay == 0 && is_affordable).then(|| {
            let earlier_roots = self.pending_roots.drain(..).rev().map(|(address, _)| address);
            [root].into_iter().chain(earlier_roots).collect()
        })
    }

    /// Returns the number of instructions to interpret before the next attempt to compile.
    #[inline]
    pub fn compute_delay(&self) -> u64 {
        let debt = self.balance.min(0).unsigned_abs();
        debt.max(self.initial_delay).max(self.hot_threshold / SAMPLES_PER_THRESHOLD)
    }

    #[inline]
    pub fn on_interpreted(&mut self, instructions: u64) {
        self.initial_delay = self.initial_delay.saturating_sub(instructions);
        self.deposit(instructions.cast_signed() * CREDIT_PER_INTERPRETED_INSTRUCTION);
    }

    /// Credits `instructions` that ran natively, net of the cost of entering and leaving.
    #[inline]
    pub fn on_native_run(&mut self, instructions: u64) {
        self.deposit(instructions.cast_signed() * CREDIT_PER_NATIVE_INSTRUCTION);
    }

    /// Charges the compilation of a region of `length` guest instructions.
    pub fn on_compiled(&mut self, length: usize) {
        let cost = self.hot_threshold.cast_signed() * (INSTALL_COST + length as i64);
        self.balance -= cost / INSTRUCTIONS_PER_THRESHOLD;
    }

    #[inline]
    fn deposit(&mut self, amount: i64) {
        self.balance = (self.balance + amount).min(self.hot_threshold.cast_signed() * MAX_CREDIT);
    }
}

/// Returns the maximum number of guest instructions in a baseline region under `options`.
pub fn get_max_region_length(options: &Options) -> usize {
    (options.region_size / 8).clamp(1, MAX_REGION_LENGTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_repeated_root_overdraws_the_account() {
        let mut credit = CompileCredit::new(1000);
        credit.on_interpreted(500);
        credit.on_compiled(1000);
        let requests = [1, 2, 3, 2, 4].map(|address| credit.request_roots(Addr(address)));
        assert!(requests.iter().all(Option::is_none));
        assert_eq!(credit.request_roots(Addr(2)), Some([2, 4, 3, 2, 1].map(Addr).into()));
        credit.on_compiled(10_000);
        assert!((0..10).all(|_| credit.request_roots(Addr(2)).is_none()));
    }
}
