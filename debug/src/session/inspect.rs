//! The commands that read and change values.

use lc3_frontend::debug_info::VariableInfo;
use lc3_frontend::disasm;
use lc3_interp::Addr;

use super::evaluate::Evaluator;
use super::{Expression, Session, SessionError, ValueFormat};
use crate::frames::{
    FrameScope, Patch, Storage, TypedValue, ValueType, Variable, format_character, format_string,
    is_source_variable,
};

fn format_word(scope: &FrameScope, word: u16, format: ValueFormat) -> String {
    match format {
        ValueFormat::Hexadecimal => Addr(word).to_string(),
        ValueFormat::Signed => word.cast_signed().to_string(),
        ValueFormat::Unsigned => word.to_string(),
        ValueFormat::Binary => format!("{word:016b}"),
        ValueFormat::Character => format_character(word),
        ValueFormat::String => format_string(scope, Addr(word), usize::MAX),
        ValueFormat::Instruction => {
            let symbols = &scope.index.program.symbols;
            disasm::disassemble_instruction(Addr(word), scope.read_word(Addr(word)), symbols)
        }
    }
}

impl Session {
    /// Returns the value of `expression` in `format`, or in the default format of its type.
    pub(crate) fn format_expression(
        &mut self,
        expression: &Expression,
        format: Option<ValueFormat>,
    ) -> Result<String, SessionError> {
        let scope = self.get_selected_scope();
        let value = Evaluator::new(scope).evaluate(&expression.tree)?;
        let is_wide = matches!(value.ty, ValueType::Int { words: 2, .. } | ValueType::Float);
        Ok(match (format, value.read_bits(&scope)) {
            (Some(ValueFormat::Hexadecimal), Some(bits)) if is_wide => {
                format!("x{:08X}", bits as u32)
            }
            (Some(ValueFormat::Binary), Some(bits)) if is_wide => format!("{:032b}", bits as u32),
            (Some(format), Some(bits)) if !is_wide => format_word(&scope, bits as u16, format),
            _ => value.format(&scope),
        })
    }

    pub(super) fn evaluate_address(
        &mut self,
        expression: &Expression,
    ) -> Result<Addr, SessionError> {
        Evaluator::new(self.get_selected_scope()).evaluate_address(&expression.tree)
    }

    /// Returns the address and value of `count` consecutive words or strings from `start`.
    pub(crate) fn read_memory(
        &mut self,
        start: Addr,
        count: u16,
        format: Option<ValueFormat>,
    ) -> Vec<(Addr, String)> {
        let scope = self.get_selected_scope();
        let find_next = |&address: &Addr| {
            let is_last =
                |&word: &Addr| format != Some(ValueFormat::String) || scope.read_word(word) == 0;
            Some(address.onward().find(is_last).unwrap_or(address).next())
        };
        let format_item = |address: Addr| match format {
            None => TypedValue::at(ValueType::Word, address).format(&scope),
            Some(format @ (ValueFormat::String | ValueFormat::Instruction)) => {
                format_word(&scope, address.0, format)
            }
            Some(format) => format_word(&scope, scope.read_word(address), format),
        };
        let addresses = std::iter::successors(Some(start), find_next).take(count.into());
        addresses.map(|address| (address, format_item(address))).collect()
    }

    /// Returns the source variables and the dynamic bindings of the selected frame that satisfy
    /// `predicate`.
    pub(super) fn list_variables(
        &mut self,
        predicate: fn(&VariableInfo) -> bool,
    ) -> Result<Vec<Variable>, SessionError> {
        let scope = self.get_selected_scope();
        scope.function().ok_or(SessionError::NoVariables)?;
        let variables = scope.variables().filter(|it| predicate(it) && is_source_variable(it));
        let mut listed: Vec<_> =
            variables.map(|it| scope.describe_variable(it, TypedValue::format)).collect();
        listed.extend(scope.generated().filter(|item| predicate(item)).filter_map(|item| {
            let value = TypedValue::at(
                ValueType::from_id(scope.index, item.ty),
                scope.find_own_binding(item)?.value,
            );
            Some(Variable { name: item.name.clone(), value: Some(value.format(&scope)) })
        }));
        Ok(listed)
    }

    /// Converts `value` to the type of `target`, and stores it there.
    pub(super) fn assign(
        &mut self,
        target: &Expression,
        value: &Expression,
    ) -> Result<(), SessionError> {
        let scope = self.get_selected_scope();
        let mut evaluator = Evaluator::new(scope);
        let TypedValue { ty, storage } = evaluator.evaluate_lvalue(&target.tree)?;
        let value = evaluator.evaluate(&value.tree)?;
        let mut words = evaluator.convert(&value, &ty)?;
        match storage {
            Storage::Immediate(_) => return Err(SessionError::NotAssignable),
            Storage::Unavailable => return Err(SessionError::ValueUnavailable),
            Storage::Memory(address) | Storage::BitField(address, ..)
                if address >= Addr::DEVICES =>
            {
                return Err(SessionError::DeviceAssignment(address));
            }
            Storage::Memory(address) | Storage::BitField(address, ..)
                if scope.is_paged_out(address) =>
            {
                return Err(SessionError::PagedOut);
            }
            Storage::BitField(address, shift, width) => {
                let join = |low: u16, high: u16| u32::from(high) << 16 | u32::from(low);
                let mask = (u32::MAX >> (32 - width)) << shift;
                let old = join(scope.read_word(address), scope.read_word(address.next()));
                let field = join(words[0], words.get(1).copied().unwrap_or(0));
                let merged = old & !mask | field << shift & mask;
                words = vec![merged as u16, (merged >> 16) as u16];
            }
            Storage::Memory(_) | Storage::Register(_) | Storage::Pc | Storage::Psr => {}
        }
        let mut patch = Patch::new(scope.machine);
        patch.store(storage, &words);
        self.apply_edit(patch);
        Ok(())
    }
}
