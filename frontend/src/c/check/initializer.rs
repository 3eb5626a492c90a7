//! Initialisers: assigns each value in a brace-enclosed list to a subobject.
//!
//! The parser supplies braces, designators and values in source order. A stack of
//! [`InitializerLevel`]s is the path from the object to the current subobject. A designator or
//! brace elision pushes a level without braces, which ends after its last subobject. The result is
//! a flat list of [`InitializerItem`]s.

use std::collections::BTreeMap;

use super::{CONST_VARIABLE_HELP, CheckResult, Checker};
use crate::c::token::Name;
use crate::c::tree::{Expr, ExprKind, InitializerItem};
use crate::c::types::{ArrayLength, BitField, Integer, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub struct InitializerState {
    /// The first level is a one-element array that wraps the object.
    levels: Vec<InitializerLevel>,
    /// Keyed by word offset and bit shift, so that a later value overrides an earlier one.
    items: BTreeMap<(u32, u32), InitializerItem>,
    /// The number of elements initialised so far, for an array of unknown length.
    inferred_length: u32,
    /// Whether a designator has selected the current subobject.
    has_designator: bool,
    span: Span,
    pub is_static: bool,
}

pub enum Designator {
    Index(Expr),
    Member(Name, Span),
}

struct InitializerLevel {
    aggregate: Subobject,
    index: u32,
    is_braced: bool,
}

#[derive(Clone)]
struct Subobject {
    ty: Type,
    offset: u32,
    bits: Option<BitField>,
}

impl InitializerLevel {
    /// Returns the subobject at `self.index`, or `None` if that index is out of range. A scalar in
    /// braces has one subobject: the scalar itself.
    fn current_subobject(&self) -> Option<Subobject> {
        let Subobject { ty, offset, .. } = &self.aggregate;
        match &ty.kind {
            TypeKind::Array(_, ArrayLength::Fixed(length)) if self.index >= *length => None,
            TypeKind::Array(element, _) => {
                let offset = offset.saturating_add(
                    self.index.saturating_mul(element.size_in_words().unwrap_or(0)),
                );
                Some(Subobject { ty: (**element).clone(), offset, bits: None })
            }
            TypeKind::Record(record) => {
                let member = record.layout()?.members.get(self.index as usize)?.clone();
                Some(Subobject { ty: member.ty, offset: offset + member.offset, bits: member.bits })
            }
            _ => (self.index == 0).then(|| self.aggregate.clone()),
        }
    }

    fn advance(&mut self) {
        let is_union = self.aggregate.ty.as_record().is_some_and(|record| record.is_union);
        self.index = if is_union { u32::MAX } else { self.index.saturating_add(1) };
    }
}

impl InitializerState {
    fn innermost_level(&mut self) -> &mut InitializerLevel {
        self.levels.last_mut().expect("the first level is never popped")
    }

    /// Returns the subobject for the next value, or `None` if the innermost braced level has no
    /// subobjects left.
    fn next_subobject(&mut self) -> Option<Subobject> {
        loop {
            let level = self.innermost_level();
            match level.current_subobject() {
                None if !level.is_braced => self.pop_level(),
                subobject => return subobject,
            }
        }
    }

    fn push_level(&mut self, aggregate: Subobject, is_braced: bool) {
        self.levels.push(InitializerLevel { aggregate, index: 0, is_braced });
    }

    fn pop_level(&mut self) {
        self.levels.pop();
        self.innermost_level().advance();
    }

    fn pop_implicit_levels(&mut self) {
        while !self.innermost_level().is_braced {
            self.levels.pop();
        }
    }

    /// Discards the values stored in `subobject`, which is being reinitialised as a whole.
    fn clear_subobject(&mut self, subobject: &Subobject) {
        let end = subobject.offset + subobject.ty.size_in_words().unwrap_or(0);
        let stale_keys: Vec<_> =
            self.items.range((subobject.offset, 0)..(end, 0)).map(|(&key, _)| key).collect();
        for key in stale_keys.iter().filter(|_| subobject.bits.is_none()) {
            self.items.remove(key);
        }
    }

    fn store_value(&mut self, subobject: &Subobject, value: Expr) {
        self.clear_subobject(subobject);
        let (offset, bits) = (subobject.offset, subobject.bits);
        self.items.insert(
            (offset, bits.map_or(0, |bits| bits.shift)),
            InitializerItem { offset, bits, value },
        );
    }

    pub fn close_braces(&mut self) {
        self.pop_implicit_levels();
        self.pop_level();
    }
}

impl Checker<'_> {
    /// Returns the state for parsing the initialiser of an object of type `ty`.
    pub fn begin_object_initializer(
        &mut self,
        ty: Type,
        is_static: bool,
        span: Span,
    ) -> CheckResult<InitializerState> {
        if ty.is_variable_length() {
            let error =
                Diagnostic::error(span, "a variable-length array cannot have an initialiser");
            let error =
                error.help("fill it with a loop or `memset`, or make its length a constant");
            return Err(self.report(error.note(CONST_VARIABLE_HELP)));
        }
        if !ty.is_array_of_unknown_length() {
            self.require_complete(&ty, "this variable", span)?;
        }
        let aggregate =
            Subobject { ty: ty.into_array(ArrayLength::Fixed(1)), offset: 0, bits: None };
        let levels = vec![InitializerLevel { aggregate, index: 0, is_braced: true }];
        Ok(InitializerState {
            levels,
            items: BTreeMap::new(),
            inferred_length: 0,
            has_designator: false,
            span,
            is_static,
        })
    }

    /// Returns the subobject for the value at `span`, and updates the inferred array length.
    fn take_next_subobject(
        &mut self,
        state: &mut InitializerState,
        span: Span,
    ) -> CheckResult<Option<Subobject>> {
        state.has_designator = false;
        let Some(subobject) = state.next_subobject() else { return Ok(None) };
        self.check_object_size(
            subobject.offset.saturating_add(subobject.ty.size_in_words().unwrap_or(0)),
            state.span,
        )?;
        if let Some(elements) = state.levels.get(1) {
            state.inferred_length = state.inferred_length.max(elements.index.saturating_add(1));
            if subobject.ty.is_array_of_unknown_length() {
                return Err(
                    self.report_error(span, "a flexible array member cannot have an initialiser")
                );
            }
        }
        Ok(Some(subobject))
    }

    pub fn open_braces(&mut self, state: &mut InitializerState, span: Span) -> CheckResult<()> {
        let empty_subobject =
            || Subobject { ty: Type::INT.into_array(ArrayLength::Fixed(0)), offset: 0, bits: None };
        let subobject = self.take_next_subobject(state, span)?.unwrap_or_else(empty_subobject);
        state.clear_subobject(&subobject);
        state.push_level(subobject, true);
        Ok(())
    }

    pub fn apply_designator(
        &mut self,
        state: &mut InitializerState,
        designator: Designator,
    ) -> CheckResult<()> {
        if std::mem::replace(&mut state.has_designator, true) {
            self.enter_designated_subobject(state)?;
        } else {
            state.pop_implicit_levels();
        }
        match designator {
            Designator::Index(index) => {
                let (span, ty) = (index.span, state.innermost_level().aggregate.ty.clone());
                state.innermost_level().index =
                    u32::try_from(self.require_integer_constant(index)?).unwrap_or(u32::MAX);
                if !ty.is_array() || state.innermost_level().current_subobject().is_none() {
                    return Err(
                        self.report_error(span, format!("`{ty}` has no element with this index"))
                    );
                }
            }
            Designator::Member(name, span) => loop {
                let (layout, member_index) =
                    self.find_member(&state.innermost_level().aggregate.ty, &name, span)?;
                state.innermost_level().index = member_index as u32;
                if layout.members[member_index].name.is_some() {
                    break;
                }
                self.enter_designated_subobject(state)?;
            },
        }
        Ok(())
    }

    /// Pushes a level for the subobject that a designator selected.
    fn enter_designated_subobject(&mut self, state: &mut InitializerState) -> CheckResult<()> {
        let subobject = self
            .take_next_subobject(state, state.span)?
            .expect("the designator was bounds-checked");
        state.push_level(subobject, false);
        state.has_designator = true;
        Ok(())
    }

    pub fn add_initial_value(
        &mut self,
        state: &mut InitializerState,
        value: Expr,
    ) -> CheckResult<()> {
        let span = value.span;
        // The string in `char s[] = {"text"}` initialises the array, not its first element.
        let (in_braces, level) = (state.levels.len() > 1, state.innermost_level());
        if in_braces
            && level.is_braced
            && level.index == 0
            && is_string_initializer(&level.aggregate.ty, &value)
        {
            let array = level.aggregate.clone();
            level.index = u32::MAX;
            self.store_string(state, &array, &value);
            return Ok(());
        }
        loop {
            let is_outermost = state.levels.len() == 1;
            let initializes_whole = |subobject: &Subobject| {
                is_outermost
                    || value.ty.as_record().is_some()
                        && subobject.ty.is_compatible_unqualified(&value.ty)
            };
            let can_store = |subobject: &Subobject| {
                subobject.ty.size_in_words() != Some(0) || initializes_whole(subobject)
            };
            let Some(subobject) = self.take_next_subobject(state, span)?.filter(can_store) else {
                self.report_warning(span, "this excess initialiser is ignored");
                state.innermost_level().advance();
                return Ok(());
            };
            match &subobject.ty.kind {
                TypeKind::Array(..) if is_string_initializer(&subobject.ty, &value) => {
                    self.store_string(state, &subobject, &value)
                }
                TypeKind::Array(..) if is_outermost => {
                    return Err(
                        self.report_error(span, "an array initialiser must be enclosed in braces")
                    );
                }
                TypeKind::Array(..) | TypeKind::Record(_) if !initializes_whole(&subobject) => {
                    state.push_level(subobject, false);
                    continue;
                }
                _ => state
                    .store_value(&subobject, self.convert_for_assignment(value, &subobject.ty)?),
            }
            state.innermost_level().advance();
            return Ok(());
        }
    }

    fn store_string(&mut self, state: &mut InitializerState, array: &Subobject, string: &Expr) {
        let words = string.as_string().expect("the value is a string");
        let [element, character] =
            [&array.ty, &string.ty].map(|ty| ty.element().and_then(Type::as_integer));
        let is_narrow =
            |ty| matches!(ty, Some(Integer::Char | Integer::SignedChar | Integer::UnsignedChar));
        if element != character && !(is_narrow(element) && is_narrow(character)) {
            let kind = if is_narrow(character) { "string" } else { "wide string" };
            let error = Diagnostic::error(
                string.span,
                format!("a {kind} cannot initialise `{}`", array.ty),
            );
            self.report(
                error
                    .help("`\"text\"` is for an array of `char`, and `L\"text\"` for one of `int`"),
            );
        }
        let capacity = array.ty.size_in_words().map_or(words.len(), |capacity| capacity as usize);
        if words.len() - 1 > capacity {
            self.report_warning(
                string.span,
                format!("this string is truncated to the {capacity} characters of its array"),
            );
        }
        if array.ty.is_array_of_unknown_length() {
            state.inferred_length = capacity as u32;
        }
        state.clear_subobject(array);
        for (offset, &word) in (array.offset..).zip(words.iter().take(capacity)) {
            let value = Expr::constant(word, Type::CHAR, string.span);
            state.items.insert((offset, 0), InitializerItem { offset, bits: None, value });
        }
    }

    /// Returns the completed type of the object, and its items in ascending order of offset.
    pub fn end_initializer(
        &mut self,
        state: InitializerState,
    ) -> CheckResult<(Type, Vec<InitializerItem>)> {
        let ty = match state.levels[0]
            .aggregate
            .ty
            .element()
            .expect("the first level is an array of one")
        {
            Type { kind: TypeKind::Array(element, ArrayLength::Unknown), .. } => {
                self.check_object_size(state.inferred_length, state.span)?;
                self.build_array_type(
                    (**element).clone(),
                    ArrayLength::Fixed(state.inferred_length),
                    state.span,
                )?
            }
            ty => ty.clone(),
        };
        Ok((ty, state.items.into_values().collect()))
    }
}

fn is_string_initializer(ty: &Type, value: &Expr) -> bool {
    matches!(value.kind, ExprKind::String(_)) && ty.element().is_some_and(Type::is_integer)
}
