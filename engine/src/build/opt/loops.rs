//! Closed-form loop evaluation. LC-3 programs multiply, divide and shift with counted loops.
//!
//! A loop is rotated to start at its single conditional branch. It has a closed form if its body
//! has no side effects, each register is an [`Induction`] variable, and the tested result changes
//! by the same step in every iteration. The trip count is then the number of steps, with
//! wrap-around, until the result leaves the branch's interval.
//!
//! Guards check that the step is nonzero and does not skip the exit interval. A speculative tree
//! also assumes that a variable step leads toward zero, as in a division. The tree bails out if a
//! guard fails, or if the budget does not cover all iterations. A fallback tree therefore strip-mines
//! a long loop, so that the loop still runs natively with small budgets and keyboard interrupts.

use lc3_interp::{Addr, Conditions, Instruction};

use crate::Pass;
use crate::build::builder::{TreeBuilder, TreeKind};
use crate::build::guest::GuestCode;
use crate::build::path::{Path, Slots, decode_constant_field};
use crate::ir::interval::Interval;
use crate::ir::tree::Tree;
use crate::ir::values::{Op, Slot, Value, ValueTable};

const MAX_BODY_LENGTH: usize = 24;
const STRIP_LENGTH: u16 = 32;

/// The effect of one iteration on a slot.
#[derive(Clone, Copy, PartialEq)]
enum Induction {
    /// Adds a loop-invariant amount, possibly zero.
    Linear,
    Geometric,
    /// Computed from slots of the other two kinds.
    Derived,
}

pub struct CountedLoop {
    /// The addresses of one iteration, excluding the branch.
    pub body: Vec<Addr>,
    /// The address at which execution continues after the loop.
    pub exit: Addr,
    /// The results for which the loop continues.
    continue_range: Interval,
    inductions: [Induction; Slot::COUNT],
}

/// The number of `iterations` on one path, and the `step` of the tested result per iteration.
#[derive(Clone, Copy)]
struct TripCount {
    iterations: Value,
    step: Value,
}

impl CountedLoop {
    /// Returns the number of instructions in one iteration, including the branch.
    fn iteration_length(&self) -> u32 {
        self.body.len() as u32 + 1
    }

    /// Returns the loop controlled by the branch at `branch_pc`, if it has a closed form.
    pub fn find(
        branch_pc: Addr,
        guest: &GuestCode,
        values: &mut ValueTable,
    ) -> Option<CountedLoop> {
        let Instruction::Br { on, offset } = guest.decode_instruction(branch_pc)? else {
            return None;
        };
        if !guest.passes.contains(Pass::Loops) || offset == 0 || on == Conditions::NZP {
            return None;
        }
        let (taken, after) = (branch_pc.next().offset(offset), branch_pc.next());
        let (staying, leaving) =
            (Interval::from_conditions(on)?, Interval::from_conditions(on.complement())?);
        [(taken, after, staying), (after, taken, leaving)].into_iter().find_map(
            |(start, exit, continue_range)| {
                let body = find_body(start, branch_pc, guest)?;
                let inductions = classify_inductions(&body, continue_range, guest, values)?;
                Some(CountedLoop { body, exit, continue_range, inductions })
            },
        )
    }
}

/// Returns the addresses from `start` to `end`, if they form a short path with no conditional
/// branch.
fn find_body(start: Addr, end: Addr, guest: &GuestCode) -> Option<Vec<Addr>> {
    let (mut body, mut pc) = (Vec::new(), start);
    while pc != end {
        body.push(pc);
        pc = match guest.decode_instruction(pc).filter(|_| body.len() <= MAX_BODY_LENGTH)? {
            Instruction::Br { on: Conditions::NZP, offset } => pc.next().offset(offset),
            Instruction::Br { .. } => return None,
            _ => pc.next(),
        };
    }
    Some(body)
}

/// Returns `slots` after one iteration of `body`, or `None` if the body has side effects.
fn execute_body(
    body: &[Addr],
    mut slots: Slots,
    guest: &GuestCode,
    values: &mut ValueTable,
) -> Option<Slots> {
    for &pc in body {
        match guest.decode_instruction(pc)? {
            Instruction::Br { .. } => {}
            Instruction::Ld { dr, offset } => {
                slots.set_result(
                    dr,
                    Value::constant(guest.read_constant(pc.next().offset(offset))?),
                );
            }
            other => slots
                .execute_operate(pc, other, decode_constant_field(other), guest, values)
                .then_some(())?,
        }
    }
    Some(slots)
}

fn classify_inductions(
    body: &[Addr],
    continue_range: Interval,
    guest: &GuestCode,
    values: &mut ValueTable,
) -> Option<[Induction; Slot::COUNT]> {
    let before = Slots::at_entry(values);
    let after = execute_body(body, before, guest, values)?;
    let slots_where = |test: &dyn Fn(Slot) -> bool| {
        Slot::all().filter(|&slot| test(slot)).map(Slot::bit).sum::<u16>()
    };
    let varying = slots_where(&|slot| after[slot] != before[slot]);
    let inductions = std::array::from_fn(|slot| {
        let step = values.subtract(after.0[slot], before.0[slot]);
        match values.inputs(step.sum) & varying {
            0 => Induction::Linear,
            _ if step == before.0[slot] => Induction::Geometric,
            _ => Induction::Derived,
        }
    });
    let derived = slots_where(&|slot| inductions[slot.0] == Induction::Derived);
    let has_carried_dependency =
        Slot::all().any(|slot| values.inputs(after[slot].sum) & derived != 0);
    let is_linear =
        values.terms(after[Slot::RESULT].sum).iter().all(|&(atom, _)| match values.op(atom) {
            Op::Entry(slot) => inductions[slot.0] == Induction::Linear,
            _ => values.atom_inputs(atom) & varying == 0,
        });
    let again = execute_body(body, after, guest, values)?;
    let step = values.subtract(again[Slot::RESULT], after[Slot::RESULT]).as_constant();
    // A loop that exits only on zero is guaranteed to terminate only with a step of 1 or -1.
    let terminates =
        step != Some(0) && (continue_range.span <= 0x8000 || matches!(step, Some(1 | u16::MAX)));
    (!has_carried_dependency && is_linear && terminates).then_some(inductions)
}

impl<'a> TreeBuilder<'a> {
    /// Advances `path` past the closed-form loop at its PC. Returns false if there is none.
    pub fn solve_loop(&mut self, path: &mut Path<'a>) -> bool {
        let Some(counted_loop) = self.profile.counted_loop(path.pc) else { return false };
        let trip_count = self.enter_loop(path, counted_loop);
        self.exit_loop(path, counted_loop, trip_count);
        true
    }

    /// Returns true if `path` is at a closed-form loop that must be strip-mined.
    pub fn should_strip_mine(&self, path: &Path<'a>) -> bool {
        self.parameters.kind == TreeKind::Fallback && self.profile.counted_loop(path.pc).is_some()
    }

    /// Builds a tree that runs one strip of [`STRIP_LENGTH`] iterations and exits. If fewer
    /// iterations remain, the tree completes the loop instead.
    pub fn strip_mine(&mut self, mut path: Path<'a>) -> Tree {
        let counted_loop = self.profile.counted_loop(path.pc).expect("the path takes strides");
        let trip_count = self.enter_loop(&mut path, counted_loop);
        let is_long = self
            .values
            .build_predicate(trip_count.iterations, Interval::between(STRIP_LENGTH, u16::MAX));
        let run_strip = |builder: &mut Self, mut path: Path<'a>| {
            builder.run_iterations(
                &mut path,
                counted_loop,
                TripCount { iterations: Value::constant(STRIP_LENGTH), ..trip_count },
            );
            builder.end_before_pc(path)
        };
        let finish = |builder: &mut Self, mut path: Path<'a>| {
            builder.exit_loop(&mut path, counted_loop, trip_count);
            builder.extend_path(path)
        };
        self.build_branch(path, is_long, |_| false, run_strip, finish)
    }

    /// Peels one iteration if necessary, and returns the remaining trip count.
    fn enter_loop(&mut self, path: &mut Path<'a>, counted_loop: &CountedLoop) -> TripCount {
        self.record_dependencies(counted_loop);
        self.record_pass_applied(Pass::Loops);
        path.test_count += 4;
        let once = self.execute_iteration(counted_loop, path.slots);
        let twice = self.execute_iteration(counted_loop, once);
        let step = self.values.subtract(twice[Slot::RESULT], once[Slot::RESULT]);
        // The first result may be set outside the loop. The results are linear from the next one.
        if self.values.add(path.slots[Slot::RESULT], step) != once[Slot::RESULT] {
            let continues =
                self.values.build_predicate(path.slots[Slot::RESULT], counted_loop.continue_range);
            for slot in Slot::all() {
                path.slots[slot] = self.build_select(path, continues, once[slot], path.slots[slot]);
            }
            let peeled_count = self.build_select(path, continues, Value::constant(1), Value::ZERO);
            path.add_variable_length(peeled_count, counted_loop.iteration_length());
            path.test_count += 2;
        }
        TripCount {
            iterations: self.count_iterations(
                path,
                path.slots[Slot::RESULT],
                step,
                counted_loop.continue_range,
            ),
            step,
        }
    }

    fn exit_loop(
        &mut self,
        path: &mut Path<'a>,
        counted_loop: &CountedLoop,
        trip_count: TripCount,
    ) {
        self.run_iterations(path, counted_loop, trip_count);
        if trip_count.step.as_constant().is_none_or(|step| step == 0x8000) {
            self.add_guard(
                path,
                path.slots[Slot::RESULT],
                counted_loop.continue_range.complement(),
            );
        }
        path.advance(counted_loop.exit);
    }

    /// Advances `path` by `iterations` iterations, ending at the loop's branch.
    fn run_iterations(
        &mut self,
        path: &mut Path<'a>,
        counted_loop: &CountedLoop,
        TripCount { iterations, step }: TripCount,
    ) {
        let mut slots = self.advance_inductions(counted_loop, path.slots, iterations);
        let before_last =
            self.advance_inductions(counted_loop, path.slots, iterations.plus(u16::MAX));
        let last_iteration = self.execute_iteration(counted_loop, before_last);
        let is_zero_trip = self.values.build_predicate(iterations, Interval::only(0));
        for slot in Slot::all().filter(|slot| counted_loop.inductions[slot.0] == Induction::Derived)
        {
            slots[slot] =
                self.build_select(path, is_zero_trip, path.slots[slot], last_iteration[slot]);
        }
        let moved = self.values.multiply(iterations, step);
        slots[Slot::RESULT] = self.values.add(path.slots[Slot::RESULT], moved);
        path.slots = slots;
        path.add_variable_length(iterations, counted_loop.iteration_length());
    }

    fn record_dependencies(&mut self, counted_loop: &CountedLoop) {
        for &pc in &counted_loop.body {
            if let Some(Instruction::Ld { offset, .. }) = self.fetch_instruction(pc) {
                self.load_constant(Value::constant(pc.next().offset(offset).0));
            }
        }
    }

    fn execute_iteration(&mut self, counted_loop: &CountedLoop, slots: Slots) -> Slots {
        execute_body(&counted_loop.body, slots, self.guest, self.values)
            .expect("the body was classified")
    }

    /// Returns the number of leading terms of `first`, `first + step`, ... that are in
    /// `continue_range`.
    fn count_iterations(
        &mut self,
        path: &mut Path<'a>,
        first: Value,
        step: Value,
        continue_range: Interval,
    ) -> Value {
        // The trace has no values to check this speculation against, so any failure disables it.
        if self.is_speculative()
            && !self.guest.history.has_failed_speculation
            && step.as_constant().is_none()
            && continue_range.span <= 0x8000
        {
            return self.speculate_division(path, first, step, continue_range);
        }
        self.add_guard(path, step, Interval::NONZERO);
        let is_decreasing = self.values.build_predicate(step, Interval::NEGATIVE);
        let distance_down = first.plus(continue_range.first.wrapping_neg());
        let distance_up = self.values.subtract(Value::constant(continue_range.last()), first);
        let distance = self.build_select(path, is_decreasing, distance_down, distance_up);
        let negated = self.values.negate(step);
        let stride = self.build_select(path, is_decreasing, negated, step);
        let iterations = self.values.divide(distance, stride).plus(1);
        let continues = self.values.build_predicate(first, continue_range);
        self.build_select(path, continues, iterations, Value::constant(0))
    }

    /// Like [`Self::count_iterations`], without selects. Guards that the loop is a division: `step`
    /// leads toward zero, and the term before `first` is in `continue_range`.
    fn speculate_division(
        &mut self,
        path: &mut Path<'a>,
        first: Value,
        step: Value,
        continue_range: Interval,
    ) -> Value {
        let previous = self.values.subtract(first, step);
        let (distance, stride) = if Interval::NEGATIVE.contains(continue_range.first) {
            (self.values.subtract(Value::constant(continue_range.last()), previous), step)
        } else {
            (previous.plus(continue_range.first.wrapping_neg()), self.values.negate(step))
        };
        self.add_guard(path, stride, Interval::between(1, 0x7FFF));
        self.add_guard(path, previous, continue_range);
        self.result.needs_fallback = true;
        self.values.divide(distance, stride)
    }

    /// Returns `slots` after `iterations` iterations. Derived induction variables are left
    /// unchanged.
    fn advance_inductions(
        &mut self,
        counted_loop: &CountedLoop,
        mut slots: Slots,
        iterations: Value,
    ) -> Slots {
        let once = self.execute_iteration(counted_loop, slots);
        for slot in Slot::all() {
            match counted_loop.inductions[slot.0] {
                Induction::Linear => {
                    let step = self.values.subtract(once[slot], slots[slot]);
                    let moved = self.values.multiply(iterations, step);
                    slots[slot] = self.values.add(slots[slot], moved);
                }
                Induction::Geometric => {
                    slots[slot] = self.values.shift_left(slots[slot], iterations)
                }
                Induction::Derived => {}
            }
        }
        slots
    }
}
