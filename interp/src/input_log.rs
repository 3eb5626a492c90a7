//! Recording and replay of console input.
//!
//! The console's results are the machine's only source of nondeterminism, so a snapshot and an
//! [`InputLog`] reproduce a run exactly. A program that polls a terminal receives the same result
//! millions of times, so the log is run-length encoded.

use std::io::Write;

use crate::{Console, Input, Machine, Patience, Stop};

/// The results of successive calls to [`Console::read`], indexed from zero.
///
/// A result that stops the run is not logged, because the resumed run repeats that read.
#[derive(Clone, Debug, Default)]
pub struct InputLog {
    /// Each run of equal results, with the index one past its last read.
    runs: Vec<(Input, u64)>,
    max_runs: Option<usize>,
}

impl InputLog {
    /// Returns an empty log that stops recording once it holds `max_runs` runs of equal results,
    /// which bounds its memory use. The default log is unbounded.
    pub fn with_limit(max_runs: usize) -> Self {
        Self { runs: Vec::new(), max_runs: Some(max_runs) }
    }

    /// Returns a log of `keys` followed by an unlimited number of [`Input::End`] results.
    pub fn from_keys(keys: &[u8]) -> Self {
        let runs = keys.iter().map(|&key| Input::Key(key)).zip(1..);
        Self { runs: runs.chain([(Input::End, u64::MAX)]).collect(), max_runs: None }
    }

    /// Returns the number of logged reads.
    pub fn read_count(&self) -> u64 {
        self.runs.last().map_or(0, |&(_, end)| end)
    }

    /// Returns a console that forwards to `console` and appends its input to this log.
    pub fn record<'a>(&'a mut self, console: &'a mut dyn Console) -> impl Console + 'a {
        InputRecorder { log: self, console }
    }

    /// Returns a console that replays this log from index `position` and writes to `output`.
    pub fn replay<W: Write>(&self, position: u64, output: W) -> InputReplay<'_, W> {
        InputReplay { log: self, position, output }
    }

    /// Returns the logged result at `position`. At the end of the log, reads a result from
    /// `console` and logs it instead. Advances `position` if the returned result is in the log.
    pub fn replay_or_record(
        &mut self,
        position: &mut u64,
        console: &mut dyn Console,
        mode: Patience,
    ) -> Input {
        let input = self.get(*position).unwrap_or_else(|| self.record_read(console, mode));
        *position += u64::from(*position < self.read_count());
        input
    }

    fn get(&self, position: u64) -> Option<Input> {
        let index = self.runs.partition_point(|&(_, end)| end <= position);
        self.runs.get(index).map(|&(input, _)| input)
    }

    #[inline]
    fn record_read(&mut self, console: &mut dyn Console, mode: Patience) -> Input {
        let input = console.read(mode);
        let stops_run =
            matches!((input, mode), (Input::Interrupted, _) | (Input::NotYet, Patience::Wait));
        if !stops_run {
            self.append(input);
        }
        input
    }

    /// Logs `input` and returns true, unless the log is full.
    #[inline]
    fn append(&mut self, input: Input) -> bool {
        if self.max_runs.is_some_and(|max_runs| self.runs.len() >= max_runs) {
            return false;
        }
        match self.runs.last_mut() {
            Some((last, end)) if *last == input => *end = end.saturating_add(1),
            _ => self.runs.push((input, self.read_count().saturating_add(1))),
        }
        true
    }
}

struct InputRecorder<'a> {
    log: &'a mut InputLog,
    console: &'a mut dyn Console,
}

impl Console for InputRecorder<'_> {
    fn write(&mut self, byte: u8) {
        self.console.write(byte);
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        self.console.write_bytes(bytes);
    }

    fn read(&mut self, mode: Patience) -> Input {
        self.log.record_read(self.console, mode)
    }

    fn peek_keys(&self) -> &[u8] {
        self.console.peek_keys()
    }

    fn skip_keys(&mut self, count: usize) {
        for &key in &self.console.peek_keys()[..count] {
            if !self.log.append(Input::Key(key)) {
                break;
            }
        }
        self.console.skip_keys(count);
    }

    fn end_slice(&mut self, machine: &Machine, stop: Stop) -> Stop {
        self.console.end_slice(machine, stop)
    }
}

/// A console that replays an [`InputLog`].
///
/// A read past the end of the log stops the run: a blocking read with [`Stop::Input`], and a poll
/// with [`Stop::Interrupted`].
#[derive(Debug)]
pub struct InputReplay<'a, W> {
    log: &'a InputLog,
    /// The index of the next read.
    pub position: u64,
    /// The destination of the guest's output, such as a `Vec<u8>` or [`std::io::sink`]. Write
    /// errors are discarded.
    pub output: W,
}

impl<W: Write> Console for InputReplay<'_, W> {
    fn write(&mut self, byte: u8) {
        _ = self.output.write_all(&[byte]);
    }

    fn read(&mut self, mode: Patience) -> Input {
        let logged = self.log.get(self.position).inspect(|_| self.position += 1);
        logged.unwrap_or(match mode {
            Patience::Wait => Input::NotYet,
            Patience::Poll => Input::Interrupted,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Addr, BufferConsole, Config, Image};

    /// Returns a machine that runs GETC, OUT and a branch back to GETC.
    fn boot_echo_program() -> Machine {
        Machine::boot(Config::default(), &Image::single(Addr::USER, vec![0xF020, 0xF021, 0x0FFD]))
    }

    #[test]
    fn replay_reproduces_recorded_run() {
        let (mut log, mut console) = (InputLog::default(), BufferConsole::new("aab"));
        let (mut recorded, mut replayed) = (boot_echo_program(), boot_echo_program());
        let stop = recorded.run(&mut log.record(&mut console), 100);
        let mut replay = log.replay(0, Vec::new());
        assert_eq!(replayed.run(&mut replay, 100), stop);
        assert_eq!((replayed, replay.output), (recorded, console.output));
        assert_eq!((replay.position, log.runs.len()), (5, 3));
    }

    #[test]
    fn record_logs_skipped_keys() {
        let (mut log, mut console) = (InputLog::default(), BufferConsole::new("abbc"));
        log.record(&mut console).skip_keys(3);
        let mut replay = log.replay(0, Vec::new());
        boot_echo_program().run(&mut replay, 100);
        assert_eq!((replay.output, console.input), (b"abb".into(), (*b"c").into()));
    }

    #[test]
    fn replay_stops_at_end_of_bounded_log() {
        let mut log = InputLog::with_limit(2);
        boot_echo_program().run(&mut log.record(&mut BufferConsole::new("abcd")), 100);
        let mut replay = log.replay(0, Vec::new());
        assert_eq!(boot_echo_program().run(&mut replay, 100), Stop::Input);
        assert_eq!(replay.output, b"ab");
    }

    #[test]
    fn replay_or_record_reads_console_only_at_end_of_log() {
        let (mut log, mut console) = (InputLog::default(), BufferConsole::new("abc"));
        for _ in 0..2 {
            let mut position = 0;
            let inputs =
                [(); 2].map(|()| log.replay_or_record(&mut position, &mut console, Patience::Wait));
            assert_eq!((inputs, position), (b"ab".map(Input::Key), 2));
        }
        assert_eq!(console.input, b"c");
    }
}
