//! Resolves a [`CodeLocation`] to source lines and addresses.

use std::ops::RangeInclusive;
use std::path::Path;

use lc3_frontend::abi::symbols;
use lc3_interp::Addr;

use super::{CodeLocation, Session, SessionError};
use crate::index::{SourceLine, find_breakpoint_address};

impl Session {
    /// Returns the breakpoint addresses for `location`. The result is never empty.
    pub fn resolve_location(&mut self, location: &CodeLocation) -> Result<Vec<Addr>, SessionError> {
        match location {
            CodeLocation::Line { file, number } => {
                let line = self.resolve_line(file.as_deref(), *number)?;
                self.find_line_addresses(line)
            }
            CodeLocation::Symbol(name) => self.resolve_symbol(name),
            CodeLocation::Address(expression) => Ok(vec![self.evaluate_address(expression)?]),
        }
    }

    /// Returns the breakpoint addresses for `location`, or else the PC of the selected frame.
    pub(crate) fn resolve_optional_location(
        &mut self,
        location: Option<&CodeLocation>,
    ) -> Result<Vec<Addr>, SessionError> {
        match location {
            Some(location) => self.resolve_location(location),
            None => Ok(vec![self.get_selected_pc()]),
        }
    }

    /// Returns a form of `location`, which resolved to `address`, that does not depend on the
    /// selected frame's file.
    pub(super) fn qualify_location(
        &self,
        location: Option<CodeLocation>,
        address: Addr,
    ) -> CodeLocation {
        match (location, self.index.program.locate(address)) {
            (None | Some(CodeLocation::Line { .. }), Some(source)) => CodeLocation::Line {
                file: Some(source.path.to_string_lossy().into_owned()),
                number: source.line,
            },
            (location, _) => location.unwrap_or_else(|| CodeLocation::Symbol(address.to_string())),
        }
    }

    /// Returns the addresses of the subroutine that contains `address`, or `None` if it is unknown.
    pub(crate) fn find_subroutine_range(&mut self, address: Addr) -> Option<RangeInclusive<Addr>> {
        match self.index.function_at(address) {
            Some(function) => Some(function.code.start..=function.code.end.offset(-1)),
            None => self.walker.get_mut().unwinder.find_subroutine_range(address),
        }
    }

    /// Returns the line of the selected frame, or else the first line of `main` or of the program.
    pub(crate) fn find_current_line(&mut self) -> Option<SourceLine> {
        let pc = self.get_selected_pc();
        let main = self.index.program.debug.functions.iter().find(|it| it.name == symbols::MAIN);
        let statements = self.index.program.lines.entries().iter().map(|entry| entry.first);
        let mut candidates = [pc].into_iter().chain(main.map(|it| it.code.start)).chain(statements);
        candidates.find_map(|address| self.index.line_at(address))
    }

    /// Returns line `number` of the file whose path ends in `file_name`, or of the current file.
    pub(crate) fn resolve_line(
        &mut self,
        file_name: Option<&str>,
        number: u32,
    ) -> Result<SourceLine, SessionError> {
        let Some(name) = file_name else {
            return Ok((self.find_current_line().ok_or(SessionError::NoSource)?.0, number));
        };
        let mut files = self.index.program.sources.files();
        let found = files.find(|(_, file)| file.path().ends_with(Path::new(name)));
        Ok((found.ok_or_else(|| SessionError::UnknownFile(name.to_owned()))?.0, number))
    }

    fn resolve_symbol(&mut self, name: &str) -> Result<Vec<Addr>, SessionError> {
        // All instances of a generic function have the same name.
        let functions = self.index.program.debug.functions.iter().filter(|it| it.name == name);
        let addresses: Vec<Addr> =
            functions.map(|it| find_breakpoint_address(&self.index, it)).collect();
        if !addresses.is_empty() {
            return Ok(addresses);
        }
        match self.index.program.address(name) {
            Some(address) => Ok(vec![address]),
            None => Ok(vec![self.evaluate_address(&name.parse()?)?]),
        }
    }

    /// Finds the first line of `file` at or after `number` that has code. Returns that line's start
    /// address in each function that contains the line.
    fn find_line_addresses(&self, (file, number): SourceLine) -> Result<Vec<Addr>, SessionError> {
        let index = &self.index;
        let starts = index.find_line_starts_from((file, number));
        let nearest = starts.first().map(|&(line, _)| line).filter(|line| line.0 == file);
        let nearest = nearest.ok_or(SessionError::NoCodeAtLine(number))?;
        let on_line = starts.iter().take_while(|&&(line, _)| line == nearest);
        let mut addresses: Vec<Addr> = on_line.map(|&(_, address)| address).collect();
        addresses.dedup_by_key(|address| index.function_at(*address).map(|it| it.code.start));
        Ok(addresses)
    }
}
