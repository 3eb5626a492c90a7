//! Typed guest values: their storage, numeric value and formatting.

use lc3_frontend::ir::{Member, Type, TypeId};
use lc3_interp::{Addr, Reg};

use super::FrameScope;
use crate::index::{ProgramIndex, WordKind};

/// The maximum number of elements or characters formatted before `...`.
const MAX_ELEMENTS: usize = 64;
/// The text of a value whose storage is unknown.
pub(super) const UNAVAILABLE: &str = "<unavailable>";

/// The type of a value. Assembly uses only words, word pointers and word arrays.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ValueType {
    Word,
    Void,
    Char,
    Int { signed: bool, words: u16 },
    Float,
    Pointer(Box<ValueType>),
    Array(Box<ValueType>, u16),
    Record(TypeId),
    Function,
}

impl ValueType {
    pub const INT: ValueType = ValueType::Int { signed: true, words: 1 };

    pub fn word_pointer() -> ValueType {
        ValueType::Pointer(ValueType::Word.into())
    }

    pub fn from_id(index: &ProgramIndex, id: TypeId) -> ValueType {
        match index.program.debug.types[id.index()] {
            Type::Void => ValueType::Void,
            Type::Bool => ValueType::INT,
            Type::Char => ValueType::Char,
            Type::Int { signed, words } => ValueType::Int { signed, words },
            Type::Float => ValueType::Float,
            Type::Pointer(pointee) => ValueType::Pointer(ValueType::from_id(index, pointee).into()),
            Type::Array(element, count) => {
                ValueType::Array(ValueType::from_id(index, element).into(), count)
            }
            Type::Record { .. } => ValueType::Record(id),
            Type::Function(_) => ValueType::Function,
        }
    }

    pub fn word_count(&self, index: &ProgramIndex) -> u16 {
        match self {
            ValueType::Int { words, .. } => *words,
            ValueType::Float => 2,
            ValueType::Array(element, count) => element.word_count(index).saturating_mul(*count),
            ValueType::Record(id) => get_record_layout(index, *id).0,
            ValueType::Word
            | ValueType::Void
            | ValueType::Char
            | ValueType::Pointer(_)
            | ValueType::Function => 1,
        }
    }

    /// Truncates `bits` to this type's width, with sign extension if the type is signed.
    pub fn truncate(&self, bits: i64) -> i64 {
        match self {
            ValueType::Int { signed: true, words: 2 } => (bits as i32).into(),
            ValueType::Int { signed: false, words: 2 } | ValueType::Float => (bits as u32).into(),
            ValueType::Int { signed: true, .. } | ValueType::Word | ValueType::Char => {
                (bits as i16).into()
            }
            _ => (bits as u16).into(),
        }
    }
}

/// Returns the size in words and the members of the structure or union `id`.
fn get_record_layout(index: &ProgramIndex, id: TypeId) -> (u16, &[Member]) {
    match &index.program.debug.types[id.index()] {
        Type::Record { words, members, .. } => (*words, members),
        _ => (0, &[]),
    }
}

/// The storage of a value's first word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    Memory(Addr),
    /// A bit-field: its address, its lowest bit and its width.
    BitField(Addr, u8, u8),
    Register(Reg),
    Pc,
    Psr,
    /// The bits of a computed value.
    Immediate(i64),
    Unavailable,
}

impl Storage {
    /// Returns the address, if the storage is whole words of memory.
    pub fn address(self) -> Option<Addr> {
        if let Self::Memory(address) = self { Some(address) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedValue {
    pub ty: ValueType,
    pub storage: Storage,
}

impl TypedValue {
    pub fn at(ty: ValueType, address: Addr) -> Self {
        Self { ty, storage: Storage::Memory(address) }
    }

    pub fn immediate(ty: ValueType, bits: i64) -> Self {
        Self { storage: Storage::Immediate(ty.truncate(bits)), ty }
    }

    pub fn from_float(number: f32) -> Self {
        Self::immediate(ValueType::Float, number.to_bits().into())
    }

    /// Returns the integer value, the bits of a float, or the address of an array or function.
    pub fn read_bits(&self, scope: &FrameScope) -> Option<i64> {
        let cpu = &scope.machine.cpu;
        let pair = |low: u16, high: u16| i64::from(high) << 16 | i64::from(low);
        let bits = match (self.storage, &self.ty) {
            (Storage::Unavailable, _) | (_, ValueType::Record(_) | ValueType::Void) => return None,
            (Storage::Memory(address), ValueType::Array(..) | ValueType::Function) => {
                address.0.into()
            }
            (Storage::Memory(address), _) => {
                pair(scope.read_word(address), scope.read_word(address.next()))
            }
            (Storage::BitField(address, shift, width), ty) => {
                let field = pair(scope.read_word(address), scope.read_word(address.next()))
                    << (64 - shift - width);
                let is_signed = ty.truncate(-1) < 0;
                if is_signed {
                    field >> (64 - width)
                } else {
                    (field.cast_unsigned() >> (64 - width)).cast_signed()
                }
            }
            (Storage::Register(reg), _) => {
                pair(cpu[reg], cpu.regs.get(reg.index() + 1).copied().unwrap_or(0))
            }
            (Storage::Pc, _) => cpu.pc.0.into(),
            (Storage::Psr, _) => cpu.psr.word().into(),
            (Storage::Immediate(bits), _) => bits,
        };
        Some(self.ty.truncate(bits))
    }

    /// Returns the value as an immediate, which is valid in any scope, or `None` if it is not a
    /// scalar.
    pub fn read_immediate(&self, scope: &FrameScope) -> Option<Storage> {
        let bits = self.read_bits(scope).filter(|_| !matches!(self.ty, ValueType::Array(..)));
        bits.map(Storage::Immediate)
    }

    /// Iterates over the members of a structure or union. An anonymous member has an empty name.
    pub fn members<'a>(
        &self,
        index: &'a ProgramIndex,
    ) -> impl Iterator<Item = (&'a str, TypedValue)> + use<'a> {
        let (members, storage) = match self.ty {
            ValueType::Record(id) => (get_record_layout(index, id).1, self.storage),
            _ => (&[][..], self.storage),
        };
        members.iter().map(move |member| {
            let storage = match (storage, member.bits) {
                (Storage::Memory(start), bits) => {
                    let address = start.offset(member.offset.cast_signed());
                    bits.map_or(Storage::Memory(address), |(shift, width)| {
                        Storage::BitField(address, shift, width)
                    })
                }
                (Storage::Register(first), None) => {
                    Storage::Register(Reg::from_bits(first.index() as u16 + member.offset))
                }
                _ => Storage::Unavailable,
            };
            (member.name.as_str(), TypedValue { ty: ValueType::from_id(index, member.ty), storage })
        })
    }

    /// Formats the value in full.
    pub fn format(&self, scope: &FrameScope) -> String {
        self.format_with_budget(scope, &mut (4 * MAX_ELEMENTS))
    }

    /// Formats the value in at most 32 characters, for an argument list.
    pub fn format_brief(&self, scope: &FrameScope) -> String {
        abbreviate(self.format_with_budget(scope, &mut 8))
    }

    /// Formats the value. `budget` is the remaining number of elements and members, at any nesting
    /// level.
    fn format_with_budget(&self, scope: &FrameScope, budget: &mut usize) -> String {
        let mut list = |items: &mut dyn Iterator<Item = (&str, TypedValue)>| {
            let mut parts = Vec::new();
            for (name, item) in items {
                if *budget == 0 || parts.len() == MAX_ELEMENTS {
                    parts.push("...".to_owned());
                    break;
                }
                *budget -= 1;
                let separator = if name.is_empty() { "" } else { " = " };
                parts.push(format!("{name}{separator}{}", item.format_with_budget(scope, budget)));
            }
            format!("{{{}}}", parts.join(", "))
        };
        match (&self.ty, self.storage) {
            (_, Storage::Unavailable) => UNAVAILABLE.to_owned(),
            (ValueType::Record(_), _) => list(&mut self.members(scope.index)),
            (ValueType::Array(element, count @ 1..), Storage::Memory(start))
                if **element == ValueType::Char =>
            {
                format_string(scope, start, (*count).into())
            }
            (ValueType::Array(element, count @ 1..), Storage::Memory(start)) => {
                let element = if **element == ValueType::Word { &ValueType::INT } else { element };
                let starts = start
                    .onward()
                    .step_by(element.word_count(scope.index).max(1).into())
                    .take((*count).into());
                list(&mut starts.map(|address| ("", TypedValue::at(element.clone(), address))))
            }
            (ty, _) => self
                .read_bits(scope)
                .map_or_else(|| "void".to_owned(), |bits| format_scalar(scope, ty, bits)),
        }
    }
}

/// Shortens `text` to at most 32 characters.
pub(super) fn abbreviate(text: String) -> String {
    const MAX_WIDTH: usize = 32;
    if text.chars().count() <= MAX_WIDTH {
        text
    } else {
        text.chars().take(MAX_WIDTH - 3).chain("...".chars()).collect()
    }
}

fn format_scalar(scope: &FrameScope, ty: &ValueType, bits: i64) -> String {
    let address = Addr(bits as u16);
    match ty {
        ValueType::Word => format!("{address} ({bits})"),
        ValueType::Char => format!("{bits} {}", format_character(address.0)),
        ValueType::Float => f32::from_bits(bits as u32).to_string(),
        ValueType::Pointer(pointee) if **pointee == ValueType::Char && bits != 0 => {
            format!("{address} {}", format_string(scope, address, usize::MAX))
        }
        ValueType::Pointer(_) | ValueType::Array(..) | ValueType::Function
            if scope.index.word_kind_at(address) == WordKind::Empty =>
        {
            address.to_string()
        }
        ValueType::Pointer(_) | ValueType::Array(..) | ValueType::Function => {
            scope.index.format_address(address)
        }
        ValueType::Int { .. } | ValueType::Void | ValueType::Record(_) => bits.to_string(),
    }
}

/// Formats `word`, whose type is unknown: in decimal if it is small, or in hexadecimal if it may be
/// an address.
pub(crate) fn format_inferred_word(word: u16) -> String {
    if (-256..0x3000).contains(&word.cast_signed()) {
        word.cast_signed().to_string()
    } else {
        Addr(word).to_string()
    }
}

fn escape_word(word: u16) -> String {
    u8::try_from(word)
        .map_or_else(|_| format!("\\x{word:04x}"), |byte| byte.escape_ascii().to_string())
}

/// Formats `word` as a character literal, such as `'a'`.
pub(crate) fn format_character(word: u16) -> String {
    format!("'{}'", escape_word(word))
}

/// Formats the string at `start` as a literal. It ends at a zero word or after `capacity` words.
pub(crate) fn format_string(scope: &FrameScope, start: Addr, capacity: usize) -> String {
    let mut words = start
        .onward()
        .take(capacity)
        .map(|addr| scope.read_word(addr))
        .take_while(|&word| word != 0);
    let text: String = words.by_ref().take(MAX_ELEMENTS).map(escape_word).collect();
    format!("\"{}\"{}", text.replace("\\'", "'"), if words.next().is_some() { "..." } else { "" })
}
