//! Removes the runtime library from a listing.

use lc3_interp::Addr;

use super::image::GeneratedProgram;
use crate::asm::{Statement, StatementKind};

impl GeneratedProgram {
    /// Returns the statements of the user's code and data. They refer to labels in the runtime, so
    /// they cannot be assembled.
    pub fn into_user_statements(self) -> Vec<Statement> {
        let heading = "The runtime library is omitted, so this listing cannot be assembled.";
        let mut address = Addr::USER.index();
        let is_user_statement = |statement: &Statement| {
            let start = address;
            address += statement.size();
            let position = self.user_ranges.partition_point(|range| range.end <= start);
            self.user_ranges.get(position).is_some_and(|range| range.contains(&start))
        };
        let statements = self.statements.into_iter().filter(is_user_statement);
        [StatementKind::Comment(heading.to_owned()).into()].into_iter().chain(statements).collect()
    }
}
