//! Tests the typed interface of the debugger.

use lc3_debug::{
    CodeLocation, Command, Event, FrameSelector, HitCause, SessionError, StopReason, Variable,
};
use lc3_engine::Mode;
use lc3_interp::BufferConsole;

use crate::{create_session, load_program};

#[test]
fn session_returns_typed_events_on_another_thread() {
    let mut session = create_session(&load_program("fib.c"), Mode::Jit);
    let thread = std::thread::spawn(move || {
        let breakpoint = Command::AddBreakpoint {
            location: Some(CodeLocation::Symbol("fib".into())),
            condition: Some("n == 3".parse().unwrap()),
            is_temporary: false,
        };
        let select_callee = Command::SelectFrame(FrameSelector::Relative(-1));
        [breakpoint, Command::Run, Command::Backtrace, select_callee]
            .map(|command| session.execute(command, &mut BufferConsole::default()))
    });
    let events = thread.join().unwrap();
    let [_, Ok(Event::Stopped(stop)), Ok(Event::Backtrace(backtrace)), Err(error)] = &events else {
        panic!("{events:#?}")
    };
    let StopReason::Breakpoints(hits) = &stop.reason else { panic!("{stop:#?}") };
    assert_eq!((hits[0].number, &hits[0].cause), (1, &HitCause::AddressReached));
    let argument = Variable { name: "n".into(), value: Some("3".into()) };
    assert_eq!(stop.frame.arguments, Some(vec![argument]));
    let lines: Vec<_> = backtrace.frames().iter().map(|frame| frame.source_line.clone()).collect();
    assert_eq!(lines, [7, 10, 10, 24].map(|line| Some(("fib.c".into(), line))));
    assert_eq!(*error, SessionError::InnermostFrame);
}
