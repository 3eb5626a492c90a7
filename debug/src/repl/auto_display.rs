//! The expressions that the `display` command shows at every stop.

use super::{Repl, ReplError};
use crate::session::{Expression, SessionError, ValueFormat};

#[derive(Default)]
pub(super) struct AutoDisplayList {
    entries: Vec<(u32, Expression, Option<ValueFormat>)>,
    last_number: u32,
}

impl AutoDisplayList {
    /// Deletes the entries with the given `numbers`, or all entries if `numbers` is empty.
    pub fn delete(&mut self, numbers: &[u32]) -> Result<(), ReplError> {
        if let Some(number) =
            numbers.iter().find(|&&number| self.entries.iter().all(|it| it.0 != number))
        {
            return Err(ReplError::new(format!("there is no displayed expression {number}")));
        }
        self.entries.retain(|(number, ..)| !numbers.is_empty() && !numbers.contains(number));
        Ok(())
    }

    /// Renders the entries without their values, or nothing if there are none.
    pub fn render_expressions(&self) -> String {
        let lines =
            self.entries.iter().map(|(number, expression, _)| format!("{number}: {expression}\n"));
        let heading =
            (!self.entries.is_empty()).then(|| "Expressions shown at each stop:\n".to_owned());
        heading.into_iter().chain(lines).collect()
    }
}

impl Repl {
    /// Adds `expression` to the list, and renders its value in `format`.
    pub(super) fn add_auto_display(
        &mut self,
        expression: Expression,
        format: Option<ValueFormat>,
    ) -> Result<String, ReplError> {
        let value = self.session.format_expression(&expression, format)?;
        let list = &mut self.auto_displays;
        list.last_number += 1;
        let (number, expression, _) = list.entries.push_mut((list.last_number, expression, format));
        Ok(format!("{number}: {expression} = {value}\n"))
    }

    /// Renders the value of each expression whose names are in scope.
    pub(super) fn render_auto_displays(&mut self) -> String {
        let lines = self.auto_displays.entries.iter().filter_map(|(number, expression, format)| {
            let value = match self.session.format_expression(expression, *format) {
                Ok(value) => value,
                Err(SessionError::UnknownName(_)) => return None,
                Err(error) => format!("<{error}>"),
            };
            Some(format!("{number}: {expression} = {value}\n"))
        });
        lines.collect()
    }
}
