//! Renders session events and machine state as text.

use lc3_frontend::disasm;
use lc3_frontend::text::{format_thousands, pluralize};
use lc3_interp::{Addr, Psr, Reg, Stop};

use super::{Repl, records};
use crate::frames::Frame;
use crate::session::{
    BreakpointHit, BreakpointInfo, BreakpointKind, CallOutcome, Event, HitCause, ReturnValue,
    StepUnit, StopEvent, StopReason, ValueFormat,
};

const WORDS_PER_ROW: usize = 8;

impl Repl {
    pub(super) fn render_event(&self, event: &Event) -> String {
        match event {
            Event::Done => String::new(),
            Event::BreakpointAdded(info) => self.render_new_breakpoint(info),
            Event::Breakpoints(list) if list.is_empty() => {
                "There are no breakpoints or watchpoints.\n".to_owned()
            }
            Event::Breakpoints(list) => list.iter().map(|it| self.render_breakpoint(it)).collect(),
            Event::Stopped(stop) => self.render_stop(stop),
            Event::Backtrace(backtrace) => backtrace.to_string(),
            Event::Frames(frames, has_more) => {
                let lines = frames.iter().map(|frame| format!("#{:<2} {frame}\n", frame.number));
                lines.chain(has_more.then(|| "    (more frames follow)\n".to_owned())).collect()
            }
            Event::Stack(sections) => records::render_stack(sections),
            Event::Display(entries) => {
                let no_display =
                    || "The program has no display; `--nonlocal display` selects one.\n".to_owned();
                entries.as_deref().map_or_else(no_display, records::render_display)
                    + &self.auto_displays.render_expressions()
            }
            Event::Bindings(bindings) => records::render_bindings(bindings),
            Event::BreakpointsCleared(numbers) => {
                numbers.iter().map(|number| format!("Deleted breakpoint {number}.\n")).collect()
            }
            Event::FrameSelected(frame) | Event::FrameLayout(frame, None) => {
                self.render_frame(frame)
            }
            Event::FrameLayout(frame, Some(slots)) => {
                self.render_frame(frame) + &records::render_record(slots)
            }
            Event::Variables(list) if list.is_empty() => "There are none.\n".to_owned(),
            Event::Variables(list) => {
                list.iter().map(|it| format!("{} = {}\n", it.name, it.display_value())).collect()
            }
            Event::Value(expression, value) => format!("{expression} = {value}\n"),
            Event::Memory(items, format) => self.render_memory(items, *format),
            Event::CallEnded { entry, instruction_count, outcome } => {
                self.render_call(*entry, *instruction_count, outcome)
            }
        }
    }

    fn render_new_breakpoint(
        &self,
        BreakpointInfo { number, kind, .. }: &BreakpointInfo,
    ) -> String {
        let index = self.session.index();
        match kind {
            BreakpointKind::Code { addresses, .. } => {
                let line =
                    index.program.locate(addresses[0]).map_or_default(|it| format!(": {it}"));
                format!("Breakpoint {number} at {}{line}\n", index.format_address(addresses[0]))
            }
            BreakpointKind::Watch(expression) => format!("Watchpoint {number}: {expression}\n"),
        }
    }

    fn render_breakpoint(&self, info: &BreakpointInfo) -> String {
        let trigger = match &info.kind {
            BreakpointKind::Code { addresses, is_temporary } => {
                let command = if *is_temporary { "tbreak" } else { "break" };
                format!("{command} {}", self.session.index().format_location(addresses[0]))
            }
            BreakpointKind::Watch(expression) => format!("watch {expression}"),
        };
        let condition = info.condition.as_ref().map_or_default(|it| format!(" if {it}"));
        let (hits, state) =
            (pluralize(info.hit_count, "hit"), if info.is_enabled { "" } else { ", disabled" });
        format!("{:<3} {trigger}{condition} ({hits}{state})\n", info.number)
    }

    fn render_stop(&self, event: &StopEvent) -> String {
        let (index, machine) = (self.session.index(), self.session.machine());
        let count = pluralize(machine.instructions, "instruction");
        let mut text = match &event.reason {
            StopReason::Machine(stop @ Stop::Halt { .. }) => {
                return format!("The program {stop} after {count}.\n");
            }
            StopReason::Machine(stop) => {
                let message = machine.abort_message().filter(|_| *stop == Stop::Abort);
                let message = message.map_or_default(|text| format!("{}\n", text.trim_end()));
                format!("{message}Stopped after {count}: {stop}.\n")
            }
            StopReason::StartOfRun => "This is the start of the run.\n".to_owned(),
            StopReason::LinkageViolation(violation) => {
                let report = violation.diagnostic(index).render(&index.program.sources, false);
                format!(
                    "{}\nStopped before the instruction at fault, after {count}.\n",
                    report.trim_end()
                )
            }
            StopReason::LinkageCheckEnded(reason) => {
                format!("The linkage check has ended: {reason}.\n")
            }
            StopReason::Completed => String::new(),
            StopReason::Breakpoints(hits) => hits.iter().map(|hit| self.render_hit(hit)).collect(),
        };
        if event.has_frame_changed || !matches!(event.reason, StopReason::Completed) {
            text += &format!("{}\n", event.frame);
        }
        text += &self.render_source_line(event.frame.pc);
        let pc = machine.cpu.pc;
        if event.step_unit == StepUnit::Instruction
            && index.is_compiled(pc)
            && !index.is_runtime(pc)
        {
            text += &self.render_instruction(pc);
        }
        text.extend(
            event.return_value.iter().map(|it| format!("Returned {}\n", render_return_value(it))),
        );
        text
    }

    fn render_hit(
        &self,
        BreakpointHit { number, cause, condition_error }: &BreakpointHit,
    ) -> String {
        let noun = if *cause == HitCause::AddressReached { "breakpoint" } else { "watchpoint" };
        let warning = condition_error
            .as_ref()
            .map_or_default(|error| format!("The condition of {noun} {number} failed: {error}\n"));
        let message = match cause {
            HitCause::AddressReached => format!("Breakpoint {number}, "),
            HitCause::OutOfScope => {
                format!("Watchpoint {number} is deleted, because its frame has returned.\n")
            }
            HitCause::ValueChanged { expression, old_value, new_value, store_address } => {
                let location = store_address.map(|it| self.session.index().format_location(it));
                format!(
                    "Watchpoint {number}: {expression}\nOld value = {old_value}\nNew value = {new_value}\n{}",
                    location.map_or_default(|location| format!("Stored by {location}\n"))
                )
            }
        };
        warning + &message
    }

    fn render_call(&self, entry: Addr, instruction_count: u64, outcome: &CallOutcome) -> String {
        let index = self.session.index();
        let name = index.get_subroutine_name(entry);
        let count = pluralize(instruction_count, "instruction");
        match outcome {
            CallOutcome::Returned { value, changed_registers } => {
                let value =
                    value.as_ref().map_or_default(|it| format!(" {}", render_return_value(it)));
                let mut text = format!("{name} returned{value} after {count}.\n");
                for &(reg, old, new) in changed_registers {
                    text += &format!("{reg} changed from {} to {}\n", Addr(old), Addr(new));
                }
                text
            }
            CallOutcome::Stopped(stop, pc) => format!(
                "{name} did not return: {stop} at {}, after {count}. Its changes are undone.\n",
                index.format_location(*pc)
            ),
        }
    }

    fn render_frame(&self, frame: &Frame) -> String {
        format!("#{:<2} {frame}\n{}", frame.number, self.render_source_line(frame.pc))
    }

    /// Renders the source line of `address`, or its instruction if it has no source in user code or
    /// has been overwritten.
    fn render_source_line(&self, address: Addr) -> String {
        let index = self.session.index();
        let is_unmodified = index.word_at(address) == self.session.machine().memory[address];
        match index.program.locate(address).filter(|_| is_unmodified && !index.is_runtime(address))
        {
            Some(location) => format!("{:<7} {}\n", location.line, location.text.trim_end()),
            None => self.render_instruction(address),
        }
    }

    fn render_instruction(&self, address: Addr) -> String {
        let (index, word) = (self.session.index(), self.session.machine().memory[address]);
        let instruction = disasm::disassemble_instruction(address, word, &index.program.symbols);
        format!("{}:  {instruction}\n", index.format_address(address))
    }

    /// Renders `items` in rows, each labeled with its first address.
    pub(super) fn render_memory(
        &self,
        items: &[(Addr, String)],
        format: Option<ValueFormat>,
    ) -> String {
        use ValueFormat::{Binary, Instruction};
        let (row_length, item_width) = match format {
            None | Some(ValueFormat::String | Instruction | Binary) => (1, 0),
            Some(_) => (WORDS_PER_ROW, 6),
        };
        let rows = items.chunks(row_length);
        let labels: Vec<_> =
            rows.clone().map(|row| self.session.index().format_address(row[0].0) + ":").collect();
        let label_width = labels.iter().map(String::len).max().unwrap_or(0);
        let render_row = |(label, row): (&String, &[(Addr, String)])| {
            let cells: Vec<_> =
                row.iter().map(|(_, item)| format!("{item:>item_width$}")).collect();
            format!("{label:label_width$}  {}\n", cells.join(" "))
        };
        labels.iter().zip(rows).map(render_row).collect()
    }

    pub(super) fn render_registers(&self) -> String {
        let machine = self.session.machine();
        let cpu = &machine.cpu;
        let render_register =
            |&reg: &Reg| format!("{reg} {} {:<6}", Addr(cpu[reg]), cpu[reg].cast_signed());
        let render_row = |row: &[Reg]| {
            row.iter().map(render_register).collect::<Vec<_>>().join("  ").trim_end().to_owned()
                + "\n"
        };
        let Psr { user, priority, conditions } = cpu.psr;
        format!(
            "{}PC {}  PSR {} ({}, priority {priority}, {})\ninstructions {}\n",
            Reg::ALL.chunks(4).map(render_row).collect::<String>(),
            self.session.index().format_address(cpu.pc),
            Addr(cpu.psr.word()),
            if user { "user" } else { "supervisor" },
            conditions.to_string().to_uppercase(),
            format_thousands(machine.instructions),
        )
    }
}

fn render_return_value(value: &ReturnValue) -> String {
    match value {
        ReturnValue::Declared(value) => value.clone(),
        ReturnValue::Inferred { r0, stack_top: Some(top) } => {
            format!("{top} on the stack, and R0 = {r0}")
        }
        ReturnValue::Inferred { r0, stack_top: None } => format!("R0 = {r0}"),
    }
}
