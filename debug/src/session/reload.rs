//! Replaces the program of a session with a new build of it.

use lc3_interp::Machine;

use super::breakpoints::Trigger;
use super::{BreakpointInfo, Session, SessionError};
use crate::frames::StackWalker;
use crate::index::ProgramIndex;

impl Session {
    /// Restarts the session on the program in `index`, whose initial state is `initial`.
    ///
    /// Breakpoints and watchpoints keep their numbers, and are resolved again from their line
    /// numbers, names and expressions. Returns each one that is deleted because it no longer
    /// resolves, with the error.
    pub fn reload(
        &mut self,
        index: &ProgramIndex,
        initial: &Machine,
    ) -> Vec<(BreakpointInfo, SessionError)> {
        self.restart();
        self.timeline.replace_initial_state(initial);
        (self.index, self.walker) = (index.clone(), StackWalker::new(index, initial).into());
        let mut deleted = Vec::new();
        for saved in self.breakpoints.take_all() {
            let condition = saved.condition.clone();
            let result = match &saved.trigger {
                Trigger::Code { location, is_temporary, .. } => {
                    self.add_breakpoint(Some(location.clone()), condition, *is_temporary)
                }
                Trigger::Watch(watchpoint) => {
                    self.add_watchpoint(watchpoint.expression.clone(), condition)
                }
            };
            match result {
                Ok(_) => self.breakpoints.restore_identity(&saved),
                Err(error) => deleted.push((saved.to_info(), error)),
            }
        }
        deleted
    }
}
