//! Records the values of the visible variables before a statement, to test the debugger.

use std::collections::HashSet;

use super::{Evaluator, Object, Scope};
use crate::c::tree::{Expression, Name, Statement, Storage};
use crate::c::types::Type;
use crate::c::value::Value;

/// The state before one execution of a statement.
pub(in crate::c) struct Snapshot<'a> {
    pub statement: &'a Statement,
    pub call_depth: usize,
    /// Each initialized scalar in the visible variables, with the lvalue that designates it.
    pub values: Vec<(Expression, Value)>,
}

/// The snapshots of a run.
#[derive(Default)]
pub(super) struct Recording<'a> {
    pub snapshots: Vec<Snapshot<'a>>,
    /// The pointer variables, whose names the evaluator binds directly to their targets.
    pub pointers: HashSet<Name>,
}

impl<'a> Evaluator<'a> {
    /// Notes that `name` is a pointer, if snapshots are being recorded.
    pub(super) fn record_pointer(&mut self, name: Name) {
        if let Some(recording) = &mut self.recording {
            recording.pointers.insert(name);
        }
    }

    /// Records the variables in `scope`, if a breakpoint on `statement` would stop the compiled
    /// program exactly here. That excludes a pure function, which the evaluator also calls for the
    /// arm of a conditional expression that is not selected.
    pub(super) fn record_snapshot(&mut self, statement: &'a Statement, scope: &Scope<'a>) {
        let is_simple = matches!(
            statement,
            Statement::Assign { .. }
                | Statement::UpdateChecksum(_)
                | Statement::Return(_)
                | Statement::Yield(_)
                | Statement::Declare { storage: Storage::Plain | Storage::Dynamic, .. }
        );
        let is_traceable = is_simple && !self.active.iter().any(|it| it.signature.is_pure);
        let Some(mut recording) = self.recording.take_if(|_| is_traceable) else { return };
        let (fuel, mut values, mut visited) = (self.fuel, Vec::new(), HashSet::new());
        for &(name, ..) in scope.iter().filter(|link| visited.insert(link.0)) {
            // Evaluating a by-name argument consumes fuel, and fails if it would be undefined.
            if let Ok(object) = self.evaluate_variable(name, scope) {
                let is_pointer = recording.pointers.contains(&name);
                let root = if is_pointer { Expression::Pointee } else { Expression::Variable };
                self.collect_scalars(root(name), &object, &mut values);
            }
            self.fuel = fuel;
        }
        recording.snapshots.push(Snapshot { statement, call_depth: self.active.len(), values });
        self.recording = Some(recording);
    }

    /// Appends to `values` each initialized scalar in `object`, which `lvalue` designates.
    fn collect_scalars(
        &self,
        lvalue: Expression,
        object: &Object,
        values: &mut Vec<(Expression, Value)>,
    ) {
        if let Type::Scalar(_) = object.ty {
            return values.extend(self.load(object).ok().map(|value| (lvalue, value)));
        }
        for (index, part) in (0..).map_while(|index| Some((index, object.get_part(index).ok()?))) {
            self.collect_scalars(lvalue.clone().get_part(&object.ty, index), &part, values);
        }
    }
}
