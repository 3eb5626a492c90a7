//! Tests of the `lc3` process: its files, streams, signals and exit statuses.

mod bench;
mod call;
mod cc;
mod conformance;
mod debug;
mod fuzz;
mod grading;
mod images;
mod manual;
mod messages;
mod outputs;
mod overwrite;
#[cfg(unix)]
mod pty;
mod run;
#[cfg(unix)]
mod signals;
mod statistics;
#[cfg(unix)]
mod terminal;
mod test_directory;
mod trace;
mod usage;
