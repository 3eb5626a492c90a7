//! Parsing of structure, union and enumeration specifiers.

use std::rc::Rc;

use super::Parser;
use crate::c::check::{CheckResult, Entity, Tag};
use crate::c::token::Name;
use crate::c::tree::Attributes;
use crate::c::types::{Integer, Record, RecordLayout, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl<'a> Parser<'a> {
    /// tag: attributes [identifier]
    ///
    /// The identifier may be omitted only before `{`.
    fn parse_tag(&mut self, attributes: &mut Attributes) -> CheckResult<Option<(&'a Name, Span)>> {
        self.parse_attributes(attributes)?;
        (!self.at("{")).then(|| self.parse_identifier()).transpose()
    }

    /// record: ("struct" | "union") tag [members | type-arguments]
    pub(super) fn parse_record(&mut self) -> CheckResult<Type> {
        let is_union = self.advance().is("union");
        let mut attributes = Attributes::default();
        let record = match self.parse_tag(&mut attributes)? {
            None => self.checker.create_record(is_union, None, None),
            Some((tag, span)) => {
                let is_declaration = self.at("{") || self.at(";");
                if let Some((Tag::Generic(generic), _)) =
                    self.checker.lookup_tag(tag, is_declaration).filter(|_| !is_declaration)
                {
                    return self.parse_type_arguments(generic, is_union, span);
                }
                let record =
                    self.checker.resolve_record_tag(is_union, tag, span, is_declaration)?;
                if self.at("{") {
                    self.checker.define_tag(tag, Tag::Record(record.clone()), span)?;
                }
                record
            }
        };
        if self.at("{") {
            self.parse_members(&record, attributes)?;
        }
        Ok(TypeKind::Record(record).into())
    }

    /// members: "{" {member-declaration | static-assertion | ";"} "}" attributes
    ///
    /// `attributes` holds the attributes that precede the tag.
    pub(super) fn parse_members(
        &mut self,
        record: &Rc<Record>,
        mut attributes: Attributes,
    ) -> CheckResult<()> {
        let brace = self.peek();
        self.expect("{")?;
        let mut layout = RecordLayout::default();
        while self.is_inside_braces() {
            if self.at("_Static_assert") {
                self.parse_or_skip_statement(Self::parse_static_assertion);
            } else if !self.eat(";") {
                self.parse_or_skip_statement(|parser| {
                    parser.parse_member_declaration(record, &mut layout, &mut attributes)
                });
            }
        }
        let has_padding = layout.has_bit_field_padding;
        record.set_layout(Some(layout));
        self.expect("}")?;
        self.parse_attributes(&mut attributes)?;
        if has_padding && (attributes.packed || brace.is_packed) {
            let message =
                format!("`{record}` cannot be packed: a bit-field would cross a word boundary");
            self.report_error(brace.span, message);
        }
        self.check_missing_semicolon()
    }

    /// Reports a missing `;` after a definition, so that the next type is not parsed as part of the
    /// same declaration.
    fn check_missing_semicolon(&mut self) -> CheckResult<()> {
        let (next, insertion_point) = (self.peek(), self.previous_token().span.after());
        if next.starts_line && self.starts_type(next) && next.identifier().is_none() {
            let error = Diagnostic::error(insertion_point, "expected `;` after this definition");
            return Err(self.checker.report(error.fix("add it", insertion_point, ";")));
        }
        Ok(())
    }

    /// member-declaration: specifiers [member {"," member}] ";"
    /// member: declarator [":" conditional] | ":" conditional
    ///
    /// The members' attributes are merged into `attributes`.
    fn parse_member_declaration(
        &mut self,
        record: &Record,
        layout: &mut RecordLayout,
        attributes: &mut Attributes,
    ) -> CheckResult<()> {
        let specifiers = self.parse_type_specifiers(false)?;
        *attributes = attributes.merge(specifiers.attributes);
        if self.eat(";") {
            let is_anonymous = specifiers.ty.as_record().is_some_and(|member_record| {
                member_record.tag.is_none() && member_record.alias.get().is_none()
            });
            if is_anonymous {
                self.checker.add_member(
                    record,
                    layout,
                    (None, specifiers.ty, specifiers.span),
                    None,
                )?;
            }
            return Ok(());
        }
        loop {
            let member = if self.at(":") {
                (None, specifiers.ty.clone(), self.peek().span)
            } else {
                let (name, declarator) = self.parse_named_declarator(specifiers.ty.clone())?;
                *attributes = attributes.merge(declarator.attributes);
                (Some(name), declarator.ty, declarator.span)
            };
            let width = self.eat(":").then(|| self.parse_conditional()).transpose()?;
            self.parse_attributes(attributes)?;
            self.checker.add_member(record, layout, member, width)?;
            if self.at("=") {
                let error =
                    Diagnostic::error(self.peek().span, "a member cannot have a default value");
                return Err(self
                    .checker
                    .report(error.help("initialise each variable of this type")));
            }
            if !self.eat(",") {
                break;
            }
        }
        // gcc allows the last member to omit its `;`.
        if self.at("}") {
            self.checker
                .report_warning(self.previous_token().span.after(), "the last member has no `;`");
            return Ok(());
        }
        self.expect(";")
    }

    /// enumeration: "enum" tag [enumerators]
    pub(super) fn parse_enumeration(&mut self) -> CheckResult<Type> {
        self.advance();
        let tag = self.parse_tag(&mut Attributes::default())?;
        if let Some((name, span)) = tag.filter(|_| !self.at("{")) {
            return match self.checker.lookup_tag(name, false) {
                Some((Tag::Enum(ty), _)) => Ok(ty.into()),
                Some((_, first)) => Err(self.checker.report_redeclaration(
                    format!("`{name}` is already the tag of a different kind of type"),
                    span,
                    first,
                )),
                // gcc allows an enumeration to be used before its definition.
                None => {
                    self.checker.bind_tag(name, Tag::Enum(Integer::Unsigned), span);
                    Ok(Type::UNSIGNED)
                }
            };
        }
        let start = self.peek().span;
        let range = self.parse_enumerators()?;
        let ty = self.checker.select_enumeration_type(range, self.span_from(start))?;
        if let Some((name, span)) = tag {
            self.checker.define_enumeration(name, ty, span)?;
        }
        self.check_missing_semicolon().map(|()| ty.into())
    }

    /// enumerators: "{" enumerator {"," enumerator} [","] "}"
    /// enumerator: identifier attributes ["=" constant-expression]
    ///
    /// Returns the minimum and maximum enumerator values, with the range extended to include zero.
    fn parse_enumerators(&mut self) -> CheckResult<(i64, i64)> {
        self.expect("{")?;
        let (mut next_value, mut range) = (0, (0, 0));
        loop {
            let (name, span) = self.parse_identifier()?;
            self.parse_attributes(&mut Attributes::default())?;
            let value = if self.eat("=") {
                self.parse_or_skip_to(&[","], Self::parse_constant_expression).unwrap_or(next_value)
            } else {
                next_value
            };
            let ty = if Integer::Int.can_represent(value) {
                Integer::Int
            } else {
                self.checker.select_enumeration_type((value, value), span)?
            };
            _ = self.checker.bind_name(name, Entity::Enumerator(value, ty), span);
            (next_value, range) = (value + 1, (value.min(range.0), value.max(range.1)));
            if !self.eat(",") || self.at("}") {
                return self.expect("}").map(|()| range);
            }
        }
    }
}
