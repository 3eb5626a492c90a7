//! Checking of labels, `goto`, `break`, `continue` and `switch`.
//!
//! A jump may not enter the scope of a variably modified type or a dynamic binding. Each such
//! declaration is a [`JumpBarrier`], active until the end of its block. `goto`s are numbered in
//! source order, and a barrier records the index range of the `goto`s in its scope. A `goto` is
//! valid if its index is in the range of the innermost barrier at the target label.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{CheckResult, Checker};
use crate::c::token::{Name, Token};
use crate::c::tree::{Expr, Label, LabelId, Stmt, Switch};
use crate::c::types::Type;
use crate::c::{limits, warn};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Default)]
pub struct JumpState {
    barriers: Vec<JumpBarrier>,
    /// The indices of the active barriers, innermost last.
    active_barriers: Vec<usize>,
    labels: FxHashMap<Name, NamedLabel>,
    /// The label and span of each `goto`, in source order.
    gotos: Vec<(Name, Span)>,
    break_targets: Vec<LabelId>,
    continue_targets: Vec<LabelId>,
    switches: Vec<SwitchContext>,
}

struct JumpBarrier {
    span: Span,
    /// The number of open scopes at the declaration.
    scope_depth: usize,
    /// The number of active barriers, including this one, that need a cleanup on exit.
    cleanup_depth: usize,
    goto_indices: Range<usize>,
}

struct NamedLabel {
    id: LabelId,
    /// The label's span, and the index of the innermost barrier active there.
    definition: Option<(Span, Option<usize>)>,
}

struct SwitchContext {
    ty: Type,
    barrier: Option<usize>,
    /// The key is `None` for `default`.
    cases: BTreeMap<Option<i64>, (LabelId, Span)>,
}

impl JumpState {
    fn cleanup_depth(&self) -> usize {
        self.active_barriers.last().map_or(0, |&barrier| self.barriers[barrier].cleanup_depth)
    }
}

impl Checker<'_> {
    fn jumps_mut(&mut self) -> &mut JumpState {
        &mut self.current_function().jumps
    }

    /// Starts a barrier at the declaration `span`. `needs_cleanup` is true if leaving its scope
    /// executes code.
    pub(super) fn begin_barrier(&mut self, span: Span, needs_cleanup: bool) {
        let scope_depth = self.scopes.len();
        let jumps = self.jumps_mut();
        let (cleanup_depth, goto_count) =
            (jumps.cleanup_depth() + usize::from(needs_cleanup), jumps.gotos.len());
        jumps.active_barriers.push(jumps.barriers.len());
        jumps.barriers.push(JumpBarrier {
            span,
            scope_depth,
            cleanup_depth,
            goto_indices: goto_count..goto_count,
        });
    }

    /// Ends the barriers of the innermost scope.
    pub(super) fn end_barriers(&mut self) {
        let scope_depth = self.scopes.len();
        let Some(jumps) = self.functions.last_mut().map(|function| &mut function.jumps) else {
            return;
        };
        while let Some(barrier) = jumps
            .active_barriers
            .pop_if(|barrier| jumps.barriers[*barrier].scope_depth == scope_depth)
        {
            jumps.barriers[barrier].goto_indices.end = jumps.gotos.len();
        }
    }

    fn create_label(&mut self) -> LabelId {
        let cleanup_depth = self.jumps_mut().cleanup_depth();
        self.unit.add_label(Label { cleanup_depth })
    }

    fn get_or_create_label(&mut self, name: &Name) -> &mut NamedLabel {
        let function = self.functions.last_mut().expect("labels are parsed only inside a function");
        let new = || NamedLabel { id: self.unit.add_label(Label::default()), definition: None };
        function.jumps.labels.entry(name.clone()).or_insert_with(new)
    }

    pub fn define_label(&mut self, name: &Name, span: Span) -> CheckResult<Stmt> {
        let (cleanup_depth, barrier) =
            (self.jumps_mut().cleanup_depth(), self.jumps_mut().active_barriers.last().copied());
        let label = self.get_or_create_label(name);
        let id = label.id;
        if let Some((first, _)) = label.definition.replace((span, barrier)) {
            return Err(self.report_redeclaration(
                format!("the label `{name}` is defined twice"),
                span,
                first,
            ));
        }
        self.unit[id].cleanup_depth = cleanup_depth;
        Ok(Stmt::Label(id))
    }

    pub fn check_goto(&mut self, name: &Name, span: Span) -> Stmt {
        self.jumps_mut().gotos.push((name.clone(), span));
        Stmt::Goto(self.get_or_create_label(name).id, span)
    }

    /// Checks the target of every `goto`. Called at the end of the function.
    pub(super) fn validate_gotos(&mut self) {
        let jumps = std::mem::take(self.jumps_mut());
        for (index, (name, span)) in jumps.gotos.iter().enumerate() {
            match jumps.labels[name].definition {
                None if self.functions.len() > 1 => {
                    let error = Diagnostic::error(
                        *span,
                        format!("there is no label `{name}` in this nested function"),
                    );
                    self.report(error.help("use `longjmp` to jump out of a nested function"));
                }
                None => {
                    _ = self
                        .report_error(*span, format!("there is no label `{name}` in this function"))
                }
                Some((_, Some(barrier)))
                    if !jumps.barriers[barrier].goto_indices.contains(&index) =>
                {
                    self.report(build_barrier_error(*span, &jumps.barriers[barrier]));
                }
                Some(_) => {}
            }
        }
    }

    /// Resolves the `break` or `continue` at `keyword` to a jump.
    pub fn check_break_or_continue(&mut self, keyword: &Token) -> CheckResult<Stmt> {
        let jumps = self.jumps_mut();
        let (targets, expected_context) = if keyword.is("break") {
            (&jumps.break_targets, "a loop or a `switch`")
        } else {
            (&jumps.continue_targets, "a loop")
        };
        match targets.last() {
            Some(&target) => Ok(Stmt::Goto(target, keyword.span)),
            None => Err(self.report_error(
                keyword.span,
                format!("{} is outside {expected_context}", keyword.describe()),
            )),
        }
    }

    pub fn begin_loop(&mut self) {
        let (continue_label, break_label) = (self.create_label(), self.create_label());
        self.jumps_mut().continue_targets.push(continue_label);
        self.jumps_mut().break_targets.push(break_label);
    }

    /// Ends the innermost loop, and returns its `continue` and `break` labels.
    pub fn end_loop(&mut self) -> (LabelId, LabelId) {
        let jumps = self.jumps_mut();
        jumps.continue_targets.pop().zip(jumps.break_targets.pop()).expect("a loop is open")
    }

    pub fn begin_switch(&mut self, value: &Expr) {
        let break_label = self.create_label();
        let jumps = self.jumps_mut();
        jumps.break_targets.push(break_label);
        jumps.switches.push(SwitchContext {
            ty: value.ty.clone(),
            barrier: jumps.active_barriers.last().copied(),
            cases: BTreeMap::new(),
        });
    }

    /// Defines a label for the `bounds`: none for `default`, one for a `case`, and two for a range.
    pub fn define_case(&mut self, bounds: Vec<Expr>, span: Span) -> CheckResult<Stmt> {
        let jumps = self.jumps_mut();
        let Some(switch) = jumps.switches.last() else {
            return Err(self.report_error(span, "this label is outside a `switch`"));
        };
        let ty = switch.ty.clone();
        if let Some(&barrier) =
            jumps.active_barriers.last().filter(|&&barrier| Some(barrier) != switch.barrier)
        {
            let error = build_barrier_error(span, &jumps.barriers[barrier]);
            return Err(
                self.report(error.help("put braces around the statements of the case above"))
            );
        }
        let mut values = Vec::new();
        for bound in bounds {
            let value = self.require_integer(bound)?;
            self.report_if_some(warn::check_constant_range(&value, &ty));
            values.push(self.require_integer_constant(value.convert_to(&ty))?);
        }
        let keys = match values[..] {
            [first, last] => self.expand_case_range(first, last, span)?,
            _ => vec![values.pop()],
        };
        let label = self.create_label();
        let switch = self.jumps_mut().switches.last_mut().expect("a switch is open");
        match keys.into_iter().find_map(|key| switch.cases.insert(key, (label, span))) {
            Some((_, first)) => Err(self.report_redeclaration(
                "duplicate case in this `switch`".into(),
                span,
                first,
            )),
            None => Ok(Stmt::Label(label)),
        }
    }

    /// Returns the keys of `case first ... last`.
    fn expand_case_range(
        &mut self,
        first: i64,
        last: i64,
        span: Span,
    ) -> CheckResult<Vec<Option<i64>>> {
        if last < first {
            return Err(self.report_error(span, "this case range is empty"));
        }
        self.case_range_values += last - first + 1;
        if self.case_range_values > limits::MAX_CASE_RANGE_VALUES {
            let limit = limits::MAX_CASE_RANGE_VALUES;
            let message =
                format!("the case ranges in this file exceed the limit of {limit} values");
            return Err(self.report_fatal(span, message));
        }
        Ok((first..=last).map(Some).collect())
    }

    pub fn end_switch(&mut self, value: Expr, body: Stmt) -> Stmt {
        let jumps = self.jumps_mut();
        let (switch, break_label) =
            jumps.switches.pop().zip(jumps.break_targets.pop()).expect("a switch is open");
        let default = switch.cases.get(&None).map_or(break_label, |&(label, _)| label);
        let cases =
            switch.cases.into_iter().filter_map(|(key, (label, _))| Some((key?, label))).collect();
        Stmt::Switch(Box::new(Switch { value, cases, default, body, break_label }))
    }
}

fn build_barrier_error(span: Span, barrier: &JumpBarrier) -> Diagnostic {
    Diagnostic::error(
        span,
        "this jumps into the scope of a variable-length array or a dynamic binding",
    )
    .secondary(barrier.span, "the jump would skip this declaration")
}
