//! Structure and union types, and member layout.
//!
//! Members are consecutive, with no padding. Bit-fields are allocated from the least significant
//! bit of a word. A bit-field of up to 16 bits never crosses a word boundary.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Type, WORD_BITS};
use crate::c::token::Name;

/// A structure or union. Records are compared by address.
pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    /// The first typedef name, which diagnostics use if there is no tag.
    pub alias: OnceCell<Name>,
    pub instance: Option<RecordInstance>,
    /// The total node count of the type arguments, for a fast inequality test between instances.
    argument_node_count: usize,
    layout: RefCell<Option<Rc<RecordLayout>>>,
}

/// The generic structure and type arguments of an instantiated record.
#[derive(Debug)]
pub struct RecordInstance {
    pub generic: usize,
    pub arguments: Vec<Type>,
}

#[derive(Debug, Default)]
pub struct RecordLayout {
    /// In declaration order, excluding unnamed bit-fields.
    pub members: Vec<Member>,
    pub words: u32,
    pub contains_const: bool,
    pub contains_pointer: bool,
    /// Whether a bit-field was moved to the next word to avoid crossing a word boundary.
    pub has_bit_field_padding: bool,
    /// Maps each name to the index of its member, or of the anonymous member that contains it.
    names: FxHashMap<Name, usize>,
    /// The first free bit, counted from the start of the record.
    next_bit: u32,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// `None` for an anonymous structure or union.
    pub name: Option<Name>,
    pub ty: Type,
    pub offset: u32,
    pub bits: Option<BitField>,
}

/// The position of a bit-field in the one or two words at its member's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub shift: u32,
    pub width: u32,
}

impl BitField {
    /// Returns the mask of the field's bits in its storage unit.
    pub fn mask(self) -> u32 {
        u32::MAX >> (u32::BITS - self.width) << self.shift
    }
}

impl Record {
    pub fn new(is_union: bool, tag: Option<Name>, instance: Option<RecordInstance>) -> Self {
        let argument_node_count =
            instance.iter().flat_map(|instance| &instance.arguments).map(Type::count_nodes).sum();
        Record {
            is_union,
            tag,
            alias: OnceCell::new(),
            instance,
            argument_node_count,
            layout: RefCell::new(None),
        }
    }

    /// Returns the layout, or `None` while the record is incomplete.
    pub fn layout(&self) -> Option<Rc<RecordLayout>> {
        self.layout.borrow().clone()
    }

    pub fn set_layout(&self, layout: Option<RecordLayout>) {
        self.layout.replace(layout.map(Rc::new));
    }

    pub fn type_arguments(&self) -> &[Type] {
        self.instance.as_ref().map_or(&[], |instance| &instance.arguments)
    }

    pub fn is_instance_of_same_generic(&self, other: &Record) -> bool {
        matches!((&self.instance, &other.instance), (Some(a), Some(b)) if a.generic == b.generic)
    }

    /// Returns true if `self` and `other` instantiate the same generic with compatible type
    /// arguments.
    pub(super) fn is_same_pattern(&self, other: &Record) -> bool {
        let mut arguments = self.type_arguments().iter().zip(other.type_arguments());
        self.is_instance_of_same_generic(other)
            && self.argument_node_count == other.argument_node_count
            && arguments.all(|(a, b)| a.is_compatible(b))
    }
}

/// Omits the members, which may be recursive.
impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl RecordLayout {
    /// Returns the index of the member `name`, or of the anonymous member that contains it.
    pub fn find_member_index(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.keys()
    }

    /// Appends a member, which is a bit-field if `width` is `Some`. Returns `Err` with the name of
    /// a duplicate member.
    pub fn add_member(
        &mut self,
        in_union: bool,
        name: Option<Name>,
        ty: Type,
        width: Option<u32>,
    ) -> Result<(), Name> {
        let unit_bits = ty.size_in_words().unwrap_or(0).saturating_mul(WORD_BITS);
        let mut start_bit = if in_union { 0 } else { self.next_bit };
        if !width.is_some_and(|width| width > 0 && start_bit % WORD_BITS + width <= unit_bits) {
            self.has_bit_field_padding |= width.is_some_and(|width| width > 0);
            start_bit = start_bit.next_multiple_of(WORD_BITS);
        }
        self.next_bit = start_bit + width.unwrap_or(unit_bits);
        self.words = self.words.max(self.next_bit.div_ceil(WORD_BITS));
        let names: Vec<Name> = match (&name, ty.as_record().and_then(|record| record.layout())) {
            (Some(name), _) => vec![name.clone()],
            (None, Some(anonymous)) => anonymous.names().cloned().collect(),
            (None, None) => return Ok(()),
        };
        if let Some(duplicate) = names.iter().find(|&name| self.names.contains_key(name)) {
            return Err(duplicate.clone());
        }
        self.names.extend(names.into_iter().map(|name| (name, self.members.len())));
        self.contains_const |= ty.contains_const();
        self.contains_pointer |= ty.may_contain_pointer();
        let bits = width.map(|width| BitField { shift: start_bit % WORD_BITS, width });
        self.members.push(Member { name, ty, offset: start_bit / WORD_BITS, bits });
        Ok(())
    }
}
