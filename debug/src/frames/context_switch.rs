//! Shadow stack updates for the C runtime's coroutine switches and `longjmp`.
//!
//! A resumed coroutine's calls are pushed above its resumer's calls, so its instructions count
//! toward the resuming call. Switching to a coroutine lower in the stack suspends every coroutine
//! above that one.

use lc3_interp::{Addr, Machine, Reg};
use rustc_hash::FxHashMap;

use super::{ActiveCall, CallKind, ChangeCause, ShadowStack, StackChange};

#[derive(Clone, Default)]
pub(super) struct Coroutines {
    /// The stack index of the first call of each resumed coroutine.
    starts: Vec<usize>,
    /// The calls of each suspended coroutine, keyed by R6 in the call that suspended it.
    suspended: FxHashMap<Addr, Vec<ActiveCall>>,
}

impl ShadowStack {
    pub(super) fn record_context_switch(&mut self, machine: &Machine) -> Option<StackChange> {
        let (target, sp, depth) = (machine.cpu.pc, Addr(machine.cpu[Reg::R6]), self.calls.len());
        let returns_to_target = |call: &ActiveCall| call.return_address == target && call.sp == sp;
        self.coroutines.starts.retain(|&start| (1..=depth).contains(&start));

        if let Some(resumer) = self
            .coroutines
            .starts
            .iter()
            .rposition(|&start| returns_to_target(&self.calls[start - 1]))
        {
            let mut end = depth;
            for start in self.coroutines.starts.drain(resumer..).rev() {
                let calls = &self.calls[start..std::mem::replace(&mut end, start)];
                self.coroutines
                    .suspended
                    .extend(calls.last().map(|last| (last.sp, calls.to_vec())));
            }
            return self.truncate(end - 1, ChangeCause::ContextSwitch);
        }
        let suspended = self
            .coroutines
            .suspended
            .remove(&sp)
            .filter(|calls| calls.last().is_some_and(returns_to_target));
        let resumed = match suspended {
            Some(calls) => calls[..calls.len() - 1].to_vec(),
            None if self.index.starts_function(target) => {
                vec![ActiveCall {
                    entry: target,
                    return_address: self.calls.last()?.entry.next(),
                    sp,
                    kind: CallKind::LinkRead,
                }]
            }
            None => return self.record_longjmp(target, sp),
        };
        let change = self.truncate(depth, ChangeCause::ContextSwitch)?;
        self.coroutines.starts.push(depth);
        resumed.into_iter().for_each(|call| self.push(call));
        Some(change)
    }

    /// Pops to the innermost activation of the function that contains `target`, ignoring frames
    /// below `sp`.
    fn record_longjmp(&mut self, target: Addr, sp: Addr) -> Option<StackChange> {
        let code = &self.index.function_at(target)?.code;
        let is_target_frame =
            |[outer, inner]: &[ActiveCall; 2]| code.contains(&inner.call_site()) && outer.sp >= sp;
        let retained_depth = self.calls.array_windows().rposition(is_target_frame)? + 1;
        self.truncate(retained_depth, ChangeCause::ContextSwitch)
    }
}
