//! Distributes a campaign's cases to jobs.
//!
//! Each job is a thread that takes the next case number, generates that case and runs it in a child
//! process. A job with a failing case shrinks it while the others continue.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::CliError;
use crate::sys::signals::Signals;

/// The cases whose number is congruent to `remainder` modulo `count`.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    remainder: u64,
    count: u64,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { remainder: 0, count: 1 };
}

/// Parses `K/N`. Shards may be numbered from 0 or from 1, so `N/N` equals `0/N`.
impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse::<u64>(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => {
                Ok(Self { remainder: index % count, count })
            }
            _ => Err("expected K/N with K at most N, such as 2/8"),
        }
    }
}

pub(super) struct CampaignConfig {
    pub(super) seed: u64,
    /// The exclusive upper bound of the case numbers.
    pub(super) cases: u64,
    pub(super) time: Option<Duration>,
    pub(super) shard: Shard,
    pub(super) jobs: usize,
    pub(super) findings: PathBuf,
    pub(super) max_findings: u64,
    pub(super) shrink: u32,
}

/// The results of a campaign, whose jobs have accumulated `totals`.
pub(super) struct CampaignResults<T> {
    pub(super) seed: u64,
    pub(super) totals: T,
    pub(super) elapsed: Duration,
    pub(super) interrupted: bool,
}

/// The state that the jobs share.
pub(super) struct SharedState<'a, T> {
    pub(super) config: &'a CampaignConfig,
    pub(super) signals: &'a Signals,
    pub(super) progress: ProgressBar,
    started: Instant,
    /// The number of the shard's cases that jobs have taken.
    next_index: AtomicU64,
    finished: AtomicBool,
    totals: Mutex<T>,
}

impl CampaignConfig {
    /// Calls `run_job` on each job's thread, and waits for them. An error ends the campaign.
    pub(super) fn run_jobs<T: Default + Send>(
        &self,
        signals: &Signals,
        run_job: impl Fn(&SharedState<T>) -> Result<(), CliError> + Sync,
    ) -> Result<CampaignResults<T>, CliError> {
        let shared = SharedState {
            config: self,
            signals,
            progress: self.create_progress_bar(),
            started: Instant::now(),
            next_index: AtomicU64::new(0),
            finished: AtomicBool::new(false),
            totals: Mutex::default(),
        };
        let job_result = thread::scope(|scope| {
            let job = || run_job(&shared).inspect_err(|_| shared.end_campaign());
            let jobs: Vec<_> = (0..self.jobs).map(|_| scope.spawn(job)).collect();
            jobs.into_iter().try_for_each(|job| job.join().expect("a generator does not panic"))
        });
        shared.progress.finish_and_clear();
        job_result?;
        Ok(CampaignResults {
            seed: self.seed,
            totals: std::mem::take(&mut *shared.lock_totals()),
            elapsed: shared.started.elapsed(),
            interrupted: signals.is_termination_pending(),
        })
    }

    /// Returns the progress bar, which is drawn only if standard error is a terminal.
    fn create_progress_bar(&self) -> ProgressBar {
        let template = match self.time {
            Some(_) => "{prefix} {spinner} {elapsed}, {human_pos} cases, {msg}",
            None => "{prefix} {wide_bar} {human_pos}/{human_len} cases, {msg}, {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let length = self.cases.saturating_sub(self.shard.remainder).div_ceil(self.shard.count);
        ProgressBar::new(length).with_style(style).with_prefix(format!("seed {}", self.seed))
    }
}

impl<T> SharedState<'_, T> {
    pub(super) fn lock_totals(&self) -> MutexGuard<'_, T> {
        self.totals.lock().expect("no job panics while it holds the lock")
    }

    /// Prevents the jobs from taking more cases.
    pub(super) fn end_campaign(&self) {
        self.finished.store(true, Relaxed);
    }

    /// Returns the number of the next case, or `None` if the campaign has ended.
    pub(super) fn take_case_number(&self) -> Option<u64> {
        let CampaignConfig { shard, cases, time, .. } = *self.config;
        let is_expired = time.is_some_and(|time| self.started.elapsed() >= time);
        if is_expired || self.finished.load(Relaxed) || self.signals.is_termination_pending() {
            return None;
        }
        let number = self
            .next_index
            .fetch_add(1, Relaxed)
            .checked_mul(shard.count)?
            .checked_add(shard.remainder)?;
        (number < cases).then_some(number)
    }
}
