//! Evaluation of debugger expressions.
//!
//! Arithmetic follows C with the LC-3's type sizes. A register or an assembly word is signed unless
//! the other operand is an address, so `R0 < 0` is a signed comparison and `R6 < x3000` is
//! unsigned. A label on a single data word evaluates to that word. A label on code or on a block
//! evaluates to its address.

use lc3_frontend::asm::parse_register;
use lc3_interp::Addr;

use super::SessionError;
use super::expression::{BinaryOperator, SyntaxTree, UnaryOperator, parse_hexadecimal};
use crate::frames::{FrameScope, Storage, TypedValue, ValueType};
use crate::index::WordKind;

pub(super) struct Evaluator<'a> {
    scope: FrameScope<'a>,
    /// Whether every label evaluates to its address, as in the operand of a memory read.
    labels_are_addresses: bool,
    /// The values read so far. A watchpoint watches their storage.
    pub values_read: Vec<TypedValue>,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: FrameScope<'a>) -> Self {
        Self { scope, labels_are_addresses: false, values_read: Vec::new() }
    }

    /// Evaluates `node` as an address. For a structure, returns the address of its first word.
    pub fn evaluate_address(mut self, node: &SyntaxTree) -> Result<Addr, SessionError> {
        self.labels_are_addresses = true;
        match self.evaluate(node)? {
            TypedValue { ty: ValueType::Record(_), storage: Storage::Memory(address) } => {
                Ok(address)
            }
            value => Ok(Addr(self.read_integer(&value)? as u16)),
        }
    }

    /// Evaluates `node` as the target of an assignment or a watchpoint. A computed pointer, such as
    /// `x4000`, is dereferenced.
    pub fn evaluate_lvalue(&mut self, node: &SyntaxTree) -> Result<TypedValue, SessionError> {
        let is_variable =
            matches!(node, SyntaxTree::Name(name) if self.scope.find_variable(name).is_some());
        Ok(match self.evaluate(node)? {
            TypedValue {
                ty: ValueType::Pointer(pointee_type),
                storage: Storage::Immediate(address),
            } if !is_variable => TypedValue::at(*pointee_type, Addr(address as u16)),
            value => value,
        })
    }

    pub fn is_true(&mut self, node: &SyntaxTree) -> Result<bool, SessionError> {
        let value = self.evaluate(node)?;
        Ok(self.read_float(&value)? != 0.0)
    }

    /// Returns the words of `value` after conversion to `ty`.
    pub fn convert(
        &mut self,
        value: &TypedValue,
        ty: &ValueType,
    ) -> Result<Vec<u16>, SessionError> {
        let words = ty.word_count(self.scope.index).into();
        let bits = match (ty, value.storage) {
            (ValueType::Record(_), Storage::Memory(start)) if value.ty == *ty => {
                return Ok(start
                    .onward()
                    .take(words)
                    .map(|word| self.scope.read_word(word))
                    .collect());
            }
            (ValueType::Record(_) | ValueType::Array(..) | ValueType::Void, _) => {
                return Err(SessionError::TypeMismatch);
            }
            (ValueType::Float, _) => self.read_float(value)?.to_bits().into(),
            _ => self.read_integer(value)?,
        };
        Ok([bits as u16, (bits >> 16) as u16].into_iter().take(words).collect())
    }

    pub fn evaluate(&mut self, node: &SyntaxTree) -> Result<TypedValue, SessionError> {
        let is_assembly = self.scope.function().is_none();
        match node {
            &SyntaxTree::Hexadecimal(number @ ..=0xFFFF) if is_assembly => {
                Ok(TypedValue::immediate(ValueType::word_pointer(), number))
            }
            &SyntaxTree::Integer(number) | &SyntaxTree::Hexadecimal(number) => {
                Ok(make_integer(number))
            }
            &SyntaxTree::Real(number) => Ok(TypedValue::from_float(number)),
            SyntaxTree::Name(name) => {
                let Some(variable) = self.scope.find_variable(name) else {
                    return self.resolve_name(name);
                };
                let mut dependencies = Vec::new();
                let value = self.scope.trace_value(variable, &mut dependencies);
                self.values_read.extend(
                    dependencies
                        .into_iter()
                        .map(|address| TypedValue::at(ValueType::Word, address)),
                );
                Ok(value)
            }
            SyntaxTree::Unary(operator, operand) => self.evaluate_unary(*operator, operand),
            SyntaxTree::Binary(BinaryOperator::And, left, right) => {
                Ok(make_boolean(self.is_true(left)? && self.is_true(right)?))
            }
            SyntaxTree::Binary(BinaryOperator::Or, left, right) => {
                Ok(make_boolean(self.is_true(left)? || self.is_true(right)?))
            }
            SyntaxTree::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                self.apply_binary_operator(*operator, &left, &right)
            }
            SyntaxTree::Member(record, name) => {
                let record = self.evaluate(record)?;
                let record = if matches!(record.ty, ValueType::Pointer(_)) {
                    self.dereference(&record)?
                } else {
                    record
                };
                self.find_member(&record, name)
                    .ok_or_else(|| SessionError::UnknownMember(name.clone()))
            }
        }
    }

    /// Returns an error if `node` has a name that is not defined in the scope.
    pub fn check_names(&self, node: &SyntaxTree) -> Result<(), SessionError> {
        let mut others = node
            .collect_names()
            .into_iter()
            .filter(|name| self.scope.find_variable(name).is_none());
        others.try_for_each(|name| self.resolve_name(name).map(drop))
    }

    /// Resolves `name`, which is not a variable, as a register, a label or a hexadecimal number, in
    /// that order.
    fn resolve_name(&self, name: &str) -> Result<TypedValue, SessionError> {
        let program = &self.scope.index.program;
        let number = || {
            parse_hexadecimal(name)
                .filter(|&number| number <= 0xFFFF)
                .map(|number| TypedValue::immediate(ValueType::word_pointer(), number))
        };
        let label = || program.symbols.address(name).map(|address| self.resolve_label(address));
        let found = resolve_register(name).or_else(label).or_else(number);
        found.ok_or_else(|| SessionError::UnknownName(name.to_owned()))
    }

    fn resolve_label(&self, address: Addr) -> TypedValue {
        let block = self.scope.index.get_statement_range(address);
        let words = block.end().0 - address.0 + 1;
        let is_string =
            self.scope.index.word_at(address) != 0 && self.scope.index.word_at(*block.end()) == 0;
        match self.scope.index.word_kind_at(address) {
            _ if self.labels_are_addresses => {
                TypedValue::immediate(ValueType::word_pointer(), address.0.into())
            }
            WordKind::Code => TypedValue::at(ValueType::Function, address),
            WordKind::Data if words > 1 => TypedValue::at(
                ValueType::Array(
                    if is_string { ValueType::Char } else { ValueType::Word }.into(),
                    words,
                ),
                address,
            ),
            WordKind::Data | WordKind::Unknown | WordKind::Empty => {
                TypedValue::at(ValueType::Word, address)
            }
        }
    }

    fn find_member(&self, record: &TypedValue, member_name: &str) -> Option<TypedValue> {
        record.members(self.scope.index).find_map(|(name, member)| match name {
            "" => self.find_member(&member, member_name),
            _ => (name == member_name).then_some(member),
        })
    }

    fn read_operand(&mut self, value: &TypedValue) -> Result<i64, SessionError> {
        if !matches!(value.ty, ValueType::Array(..) | ValueType::Function) {
            self.values_read.push(value.clone());
        }
        value.read_bits(&self.scope).ok_or(match value.storage {
            Storage::Unavailable => SessionError::ValueUnavailable,
            _ => SessionError::NotScalar,
        })
    }

    fn read_integer(&mut self, value: &TypedValue) -> Result<i64, SessionError> {
        if value.ty == ValueType::Float {
            Ok(self.read_float(value)? as i64)
        } else {
            self.read_operand(value)
        }
    }

    fn read_float(&mut self, value: &TypedValue) -> Result<f32, SessionError> {
        let bits = self.read_operand(value)?;
        Ok(if value.ty == ValueType::Float { f32::from_bits(bits as u32) } else { bits as f32 })
    }

    fn dereference(&mut self, pointer: &TypedValue) -> Result<TypedValue, SessionError> {
        let ty = get_pointee(&pointer.ty)
            .filter(|&ty| *ty != ValueType::Void)
            .cloned()
            .unwrap_or(ValueType::Word);
        Ok(TypedValue::at(ty, Addr(self.read_integer(pointer)? as u16)))
    }

    fn evaluate_unary(
        &mut self,
        operator: UnaryOperator,
        operand: &SyntaxTree,
    ) -> Result<TypedValue, SessionError> {
        let value = self.evaluate(operand)?;
        match (operator, value.storage) {
            (UnaryOperator::Negate, Storage::Immediate(number))
                if matches!(value.ty, ValueType::Int { .. }) =>
            {
                Ok(make_integer(-number))
            }
            (UnaryOperator::Negate, _) => {
                self.apply_binary_operator(BinaryOperator::Subtract, &make_integer(0), &value)
            }
            (UnaryOperator::Complement, _) => {
                self.apply_binary_operator(BinaryOperator::BitXor, &value, &make_integer(-1))
            }
            (UnaryOperator::Not, _) => Ok(make_boolean(self.read_float(&value)? == 0.0)),
            (UnaryOperator::Dereference, _) => self.dereference(&value),
            (UnaryOperator::AddressOf, Storage::Memory(address)) => {
                let ty = if let ValueType::Array(element, _) = value.ty {
                    element
                } else {
                    value.ty.into()
                };
                Ok(TypedValue::immediate(ValueType::Pointer(ty), address.0.into()))
            }
            (UnaryOperator::AddressOf, _)
                if self.labels_are_addresses && matches!(operand, SyntaxTree::Name(_)) =>
            {
                Ok(value)
            }
            (UnaryOperator::AddressOf, _) => Err(SessionError::NotAddressable),
        }
    }

    fn apply_binary_operator(
        &mut self,
        operator: BinaryOperator,
        left: &TypedValue,
        right: &TypedValue,
    ) -> Result<TypedValue, SessionError> {
        if left.ty == ValueType::Float || right.ty == ValueType::Float {
            return apply_float_operator(operator, self.read_float(left)?, self.read_float(right)?);
        }
        let (mut a, mut b) = (self.read_operand(left)?, self.read_operand(right)?);
        let size = |ty: &ValueType| i64::from(ty.word_count(self.scope.index).max(1));
        match (operator, get_pointee(&left.ty), get_pointee(&right.ty)) {
            (BinaryOperator::Subtract, Some(ty), Some(_)) => {
                return Ok(TypedValue::immediate(ValueType::INT, (a - b) / size(ty)));
            }
            (BinaryOperator::Add | BinaryOperator::Subtract, Some(ty), None) => b *= size(ty),
            (BinaryOperator::Add, None, Some(ty)) => a *= size(ty),
            _ => {}
        }
        let ty = find_common_type(&left.ty, &right.ty);
        let (a, b) = (ty.truncate(a), ty.truncate(b));

        let bits = match operator {
            BinaryOperator::BitOr => a | b,
            BinaryOperator::BitXor => a ^ b,
            BinaryOperator::BitAnd => a & b,
            BinaryOperator::ShiftLeft => a << b.clamp(0, 32),
            BinaryOperator::ShiftRight => a >> b.clamp(0, 32),
            BinaryOperator::Add => a + b,
            BinaryOperator::Subtract => a - b,
            BinaryOperator::Multiply => a.wrapping_mul(b),
            BinaryOperator::Divide => a.checked_div(b).ok_or(SessionError::DivisionByZero)?,
            BinaryOperator::Remainder => a.checked_rem(b).ok_or(SessionError::DivisionByZero)?,
            _ => return compare(operator, a, b),
        };
        Ok(TypedValue::immediate(ty, bits))
    }
}

fn resolve_register(name: &str) -> Option<TypedValue> {
    let bare = name.trim_start_matches('$').to_ascii_uppercase();
    let (ty, storage) = match (name.starts_with('$'), bare.as_str()) {
        (_, "PC") => (ValueType::word_pointer(), Storage::Pc),
        (_, "PSR") => (ValueType::Word, Storage::Psr),
        (true, "SP") => return resolve_register("R6"),
        (true, "FP") => return resolve_register("R5"),
        _ => (ValueType::Word, Storage::Register(parse_register(&bare)?)),
    };
    Some(TypedValue { ty, storage })
}

/// Returns `number` as a value of the smallest integer type that can represent it.
fn make_integer(number: i64) -> TypedValue {
    let types = [(true, 1), (false, 1), (true, 2), (false, 2)]
        .map(|(signed, words)| ValueType::Int { signed, words });
    let ty = types.iter().find(|ty| ty.truncate(number) == number).unwrap_or(&types[3]);
    TypedValue::immediate(ty.clone(), number)
}

fn make_boolean(condition: bool) -> TypedValue {
    make_integer(condition.into())
}

fn get_pointee(ty: &ValueType) -> Option<&ValueType> {
    match ty {
        ValueType::Pointer(pointee) | ValueType::Array(pointee, _) => Some(pointee),
        ValueType::Function => Some(&ValueType::Word),
        _ => None,
    }
}

fn find_common_type(a: &ValueType, b: &ValueType) -> ValueType {
    if let Some(pointee) = get_pointee(a).or(get_pointee(b)) {
        return ValueType::Pointer(pointee.clone().into());
    }
    let rank = |ty: &&ValueType| match **ty {
        ValueType::Int { signed, words } => (words, !signed, false),
        _ => (1, false, **ty == ValueType::Word),
    };
    [a, b, &ValueType::INT].into_iter().max_by_key(rank).expect("the array is not empty").clone()
}

fn apply_float_operator(
    operator: BinaryOperator,
    a: f32,
    b: f32,
) -> Result<TypedValue, SessionError> {
    Ok(TypedValue::from_float(match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Subtract => a - b,
        BinaryOperator::Multiply => a * b,
        BinaryOperator::Divide => a / b,
        _ => return compare(operator, a, b),
    }))
}

fn compare<T: PartialOrd>(
    operator: BinaryOperator,
    a: T,
    b: T,
) -> Result<TypedValue, SessionError> {
    Ok(make_boolean(match operator {
        BinaryOperator::Equal => a == b,
        BinaryOperator::NotEqual => a != b,
        BinaryOperator::Less => a < b,
        BinaryOperator::LessOrEqual => a <= b,
        BinaryOperator::Greater => a > b,
        BinaryOperator::GreaterOrEqual => a >= b,
        _ => return Err(SessionError::NotInteger),
    }))
}
