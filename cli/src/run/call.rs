//! `lc3 run --call`: runs one subroutine instead of the whole program.

use lc3_frontend::text::escape_controls;
use lc3jit::{Addr, Convention, Diagnostic, PreparedCall, Simulator, Stop};

use super::RunSummary;
use crate::error::CliError;
use crate::output::write_stdout_if_open;
use crate::status;
use crate::terminal::Terminal;

/// The call that `--call` specifies.
pub struct SubroutineCall {
    name: String,
    call: PreparedCall,
}

impl SubroutineCall {
    /// Parses `text`, a subroutine and its arguments, and makes it the next run of `simulator`. An
    /// assembly subroutine follows `convention`, or else the textbook's.
    pub fn prepare(
        text: &str,
        convention: Option<Convention>,
        simulator: &mut Simulator,
    ) -> Result<Self, CliError> {
        let create_error = |message: String| CliError::usage(format!("--call: {message}"));
        let is_separator = |c: char| c.is_whitespace() || ",()".contains(c);
        let mut words = text.split(is_separator).filter(|word| !word.is_empty());
        let name = words.next().unwrap_or_default().to_owned();
        let arguments = words.map(|word| {
            let address = simulator.program().address(word).map(|address| address.0);
            address.ok_or_else(|| create_error(format!("`{word}` is not a label or a number")))
        });
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let call = simulator.prepare_call(&name, &arguments, convention.unwrap_or_default());
        Ok(SubroutineCall { call: call.map_err(|error| create_error(error.to_string()))?, name })
    }

    /// Prints the result if the call has returned in `simulator`, and updates `summary`: a return
    /// is a normal end, and a halt is an error.
    pub fn report_result(
        &self,
        summary: &mut RunSummary,
        simulator: &mut Simulator<Terminal>,
    ) -> Result<(), CliError> {
        let (machine, name) = (simulator.machine(), escape_controls(&self.name));
        if summary.stop_name == (Stop::Halt { status: 0 }).name() {
            let span = simulator.program().lines.span_at(machine.cpu.pc.offset(-1));
            let message = format!("the program halts inside `{name}`, which must return");
            summary.diagnostics.push(Diagnostic::error(span, message));
            summary.exit_status = status::DID_NOT_RETURN;
        } else if summary.stop_name == Stop::Paused.name() && self.call.has_returned(machine) {
            *summary = RunSummary::from_return();
            let result = self.call.read_result(machine);
            let result = result.map(|word| format!(" {} ({})", word.cast_signed(), Addr(word)));
            simulator.console.end_output_line();
            write_stdout_if_open(format!("{name} returned{}\n", result.unwrap_or_default()))?;
        }
        Ok(())
    }
}
