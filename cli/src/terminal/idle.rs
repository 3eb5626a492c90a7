//! Detects a guest that is busy-waiting for a key, so that the host can sleep.
//!
//! A program that polls the keyboard, or enables its interrupt, may be idle or computing. The
//! machine is examined after a fixed number of empty polls:
//!
//! - If it is in a loop that changes no state, the host blocks until input arrives.
//! - If it mostly polls, as when it counts to seed a random number generator, the host sleeps for
//!   increasing durations.
//! - Otherwise it runs at full speed.

use std::time::Duration;

use lc3jit::{Console, Input, Machine, Patience, Stop};

/// The number of empty polls between checks.
const POLLS_PER_CHECK: u64 = 1024;
/// The maximum number of instructions in one iteration of an idle loop.
const MAX_IDLE_LOOP_LENGTH: u64 = 64;
const MAX_SLEEP_DURATION: Duration = Duration::from_millis(50);

/// The guest's polling activity since its last input or output.
#[derive(Default)]
pub struct IdleDetector {
    empty_poll_count: u64,
    /// The instruction count at the last check.
    last_check: Option<u64>,
    sleep_duration: Duration,
}

impl IdleDetector {
    /// Counts a poll that found no key. Returns true if a check is due.
    pub fn record_empty_poll(&mut self) -> bool {
        self.empty_poll_count += 1;
        self.empty_poll_count > POLLS_PER_CHECK
    }

    /// Checks `machine` if a check is due, and returns how long the host should wait for input.
    pub fn compute_sleep_duration(&mut self, machine: &Machine) -> Option<Duration> {
        if self.empty_poll_count <= POLLS_PER_CHECK {
            return None;
        }
        self.empty_poll_count = 0;
        let previous_check = self.last_check.replace(machine.instructions)?;
        if is_in_idle_loop(machine) {
            return Some(Duration::MAX);
        }
        let is_mostly_polling =
            machine.instructions - previous_check <= POLLS_PER_CHECK * MAX_IDLE_LOOP_LENGTH;
        self.sleep_duration = if is_mostly_polling {
            MAX_SLEEP_DURATION.min(self.sleep_duration + Duration::from_millis(1))
        } else {
            Duration::ZERO
        };
        is_mostly_polling.then_some(self.sleep_duration)
    }
}

/// Returns true if, without input, `machine` returns to the same registers and memory within
/// [`MAX_IDLE_LOOP_LENGTH`] instructions and writes no output.
fn is_in_idle_loop(machine: &Machine) -> bool {
    let (mut lookahead, mut console) = (machine.clone(), ProbeConsole::default());
    for _ in 0..MAX_IDLE_LOOP_LENGTH {
        if lookahead.run(&mut console, 1) != Stop::Limit {
            return false;
        }
        if lookahead.cpu == machine.cpu {
            return !console.has_output && lookahead.memory == machine.memory;
        }
    }
    false
}

/// A console that never has a key ready, and records whether the guest wrote any output.
#[derive(Default)]
struct ProbeConsole {
    has_output: bool,
}

impl Console for ProbeConsole {
    fn write(&mut self, _: u8) {
        self.has_output = true;
    }

    fn read(&mut self, _: Patience) -> Input {
        Input::NotYet
    }
}

#[cfg(test)]
mod tests {
    use lc3jit::{Program, Setup};

    use super::*;

    /// Returns the sleep duration for a loop that executes `body` and then polls the keyboard. One
    /// iteration takes `loop_length` instructions.
    fn measure_sleep_duration(body: &str, loop_length: u64) -> Option<Duration> {
        let text = format!(".ORIG x3000\nLOOP\n{body}\nLDI R0, KBSR\nBRzp LOOP\nKBSR .FILL xFE00");
        let mut machine = Program::from_assembly(&text).unwrap().boot(Setup::default());
        let mut detector = IdleDetector::default();
        let mut run_to_next_check = || {
            while !detector.record_empty_poll() {
                machine.run(&mut ProbeConsole::default(), loop_length);
            }
            detector.compute_sleep_duration(&machine)
        };
        run_to_next_check();
        run_to_next_check()
    }

    #[test]
    fn idle_detector_distinguishes_idle_polling_and_computing_loops() {
        assert_eq!(measure_sleep_duration("", 2), Some(Duration::MAX));
        assert_eq!(measure_sleep_duration("ADD R1, R1, #1", 3), Some(Duration::from_millis(1)));
        assert_eq!(measure_sleep_duration("ADD R1, R1, #1\n.BLKW 100", 103), None);
    }
}
