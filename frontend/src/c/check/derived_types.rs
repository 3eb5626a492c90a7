//! Construction of array, function, record and enumeration types, with limit checks.

use std::rc::Rc;

use super::{CONST_VARIABLE_HELP, CheckResult, Checker, Tag};
use crate::c::limits;
use crate::c::token::Name;
use crate::c::tree::Expr;
use crate::c::types::{
    ArrayLength, Integer, Record, RecordInstance, RecordLayout, Signature, Type, TypeKind,
    WORD_BITS,
};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Checker<'_> {
    /// Returns `ty` if it is within the limits on size and complexity.
    pub fn check_type_limits(&mut self, ty: Type, span: Span) -> CheckResult<Type> {
        self.check_type_complexity(ty.count_nodes(), span)?;
        self.check_object_size(ty.size_in_words().unwrap_or(0), span).map(|()| ty)
    }

    pub fn check_type_complexity(&mut self, node_count: usize, span: Span) -> CheckResult<()> {
        if node_count <= limits::MAX_TYPE_NODES {
            return Ok(());
        }
        Err(self.report_fatal(
            span,
            format!(
                "this type exceeds the limit of {} pointers, arrays and parameters",
                limits::MAX_TYPE_NODES
            ),
        ))
    }

    pub fn check_object_size(&mut self, words: u32, span: Span) -> CheckResult<()> {
        if words <= limits::MAX_OBJECT_WORDS {
            return Ok(());
        }
        Err(self.report_error(
            span,
            "this object is too large for the LC-3, whose memory has 65,536 words",
        ))
    }

    /// Checks the size expression of an array declarator. A non-constant length is stored in a
    /// hidden local.
    pub fn check_array_length(&mut self, expr: Expr) -> CheckResult<ArrayLength> {
        let value = self.require_integer(expr)?;
        let span = value.span;
        match value.as_integer().map(u32::try_from) {
            Some(Ok(length)) => {
                self.check_object_size(length, span).map(|()| ArrayLength::Fixed(length))
            }
            Some(Err(_)) => {
                Err(self.report_error(span, "the length of an array cannot be negative"))
            }
            None if self.at_file_scope() => {
                let error = Diagnostic::error(
                    span,
                    "the length of an array outside a function must be a constant",
                );
                Err(self.report(error.help(CONST_VARIABLE_HELP)))
            }
            None => {
                let count = self.add_local(None, value.ty.clone(), span);
                self.vla_lengths
                    .push(Expr::assign(Expr::local(count, value.ty.clone(), span), value.clone()));
                Ok(ArrayLength::Variable(count, value.ty.as_integer().expect("it is an integer")))
            }
        }
    }

    pub fn build_array_type(
        &mut self,
        element: Type,
        length: ArrayLength,
        span: Span,
    ) -> CheckResult<Type> {
        if element.is_array_of_unknown_length() {
            let error = Diagnostic::error(span, "only the first length of an array can be omitted");
            return Err(self.report(error.help("give the length of a row, as in `int a[][3]`")));
        }
        if !element.is_generic() {
            self.require_complete(&element, "an element of this array", span)?;
        }
        self.check_type_limits(element.into_array(length), span)
    }

    pub fn build_function_type(&mut self, signature: Signature, span: Span) -> CheckResult<Type> {
        if let TypeKind::Array(..) | TypeKind::Function(_) = signature.result.kind {
            return Err(
                self.report_error(span, format!("a function cannot return `{}`", signature.result))
            );
        }
        self.check_type_limits(signature.into(), span)
    }

    pub fn create_record(
        &mut self,
        is_union: bool,
        tag: Option<Name>,
        instance: Option<RecordInstance>,
    ) -> Rc<Record> {
        let record = Rc::new(Record::new(is_union, tag, instance));
        self.unit.records.push(record.clone());
        record
    }

    /// Returns the record for `struct tag` or `union tag`, declaring it if necessary. If
    /// `is_declaration` is true, the record shadows any `tag` in an outer scope.
    pub fn resolve_record_tag(
        &mut self,
        is_union: bool,
        tag: &Name,
        span: Span,
        is_declaration: bool,
    ) -> CheckResult<Rc<Record>> {
        match self.lookup_tag(tag, is_declaration) {
            Some((Tag::Record(record), _)) if record.is_union == is_union => Ok(record),
            Some((_, first)) => Err(self.report_redeclaration(
                format!("`{tag}` is already the tag of a different kind of type"),
                span,
                first,
            )),
            None => {
                let record = self.create_record(is_union, Some(tag.clone()), None);
                self.bind_tag(tag, Tag::Record(record.clone()), span);
                Ok(record)
            }
        }
    }

    /// Checks `member` (its name, type and span), and appends it to `layout`.
    pub fn add_member(
        &mut self,
        record: &Record,
        layout: &mut RecordLayout,
        member: (Option<Name>, Type, Span),
        width: Option<Expr>,
    ) -> CheckResult<()> {
        let (name, mut ty, span) = member;
        if layout.members.last().is_some_and(|last| last.ty.is_array_of_unknown_length()) {
            return Err(self.report_error(span, "no member can follow an array of unknown length"));
        }
        if ty.is_variably_modified() {
            return Err(
                self.report_error(span, "the length of an array in a structure must be a constant")
            );
        }
        if !ty.is_array_of_unknown_length() {
            self.require_complete(&ty, "this member", span)?;
        }
        let width = width
            .map(|width| self.check_bit_field_width(width, &ty, name.is_some()))
            .transpose()?;
        if ty.size_in_words() == Some(2) && width.is_some_and(|width| width <= WORD_BITS) {
            ty = if ty.is_signed() { Type::INT } else { Type::UNSIGNED }
                .with_qualifiers(ty.qualifiers);
        }
        let added = layout.add_member(record.is_union, name, ty, width);
        added.map_err(|name| self.report_error(span, format!("duplicate member `{name}`")))?;
        self.check_object_size(layout.words, span)
            .inspect_err(|_| *layout = RecordLayout::default())
    }

    fn check_bit_field_width(
        &mut self,
        width: Expr,
        ty: &Type,
        is_named: bool,
    ) -> CheckResult<u32> {
        let span = width.span;
        let Some(integer) = ty.as_integer() else {
            return Err(
                self.report_error(span, format!("a bit-field must be an integer, not `{ty}`"))
            );
        };
        let valid_widths =
            u32::from(is_named)..=if integer == Integer::Bool { 1 } else { integer.bits() };
        let width = u32::try_from(self.require_integer_constant(width)?)
            .ok()
            .filter(|width| valid_widths.contains(width));
        width.ok_or_else(|| {
            self.report_error(
                span,
                format!(
                    "a bit-field of type `{ty}` must have from {} to {} bits",
                    valid_widths.start(),
                    valid_widths.end()
                ),
            )
        })
    }

    /// Defines `enum tag` with the underlying type `ty`, which must match any forward reference.
    pub fn define_enumeration(&mut self, tag: &Name, ty: Integer, span: Span) -> CheckResult<()> {
        let previous = self.lookup_tag(tag, true);
        self.define_tag(tag, Tag::Enum(ty), span)?;
        if let Some((Tag::Enum(assumed), first_use)) = previous
            && assumed != ty
        {
            let message =
                format!("`enum {tag}` has type `{ty}`, so it must be defined before its first use");
            let note = format!("this use assumed `{assumed}`");
            self.report(Diagnostic::error(span, message).secondary(first_use, note));
        }
        Ok(())
    }

    /// Returns the underlying type of an enumeration with values from `min` to `max`. As in gcc,
    /// unsigned types are preferred.
    pub fn select_enumeration_type(
        &mut self,
        (min, max): (i64, i64),
        span: Span,
    ) -> CheckResult<Integer> {
        let candidates = [Integer::Unsigned, Integer::Int, Integer::UnsignedLong, Integer::Long];
        let ty = candidates.into_iter().find(|ty| ty.can_represent(min) && ty.can_represent(max));
        ty.ok_or_else(|| {
            self.report_error(span, "the values of this enumeration do not fit in 32 bits")
        })
    }
}
