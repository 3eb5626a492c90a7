//! Type checking of identifiers, literals, member access and `sizeof`.

use std::rc::Rc;

use super::scope::suggest_similar_name;
use super::{CheckResult, Checker, Entity};
use crate::c::limits;
use crate::c::literal::{self, IntegerLiteral, NumberLiteral, TextLiteral};
use crate::c::token::{Name, Token};
use crate::c::tree::{Expr, ExprKind, GlobalId, GlobalKind};
use crate::c::types::{ArrayLength, Float, Integer, RecordLayout, Type, TypeKind};
use crate::c::warn;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Checker<'_> {
    pub fn check_identifier(&mut self, name: &Name, span: Span) -> CheckResult<Expr> {
        match self.lookup_name(name) {
            Some(&Entity::Local(local)) => {
                Ok(Expr::local(local, self.unit[local].ty.clone(), span))
            }
            Some(&Entity::Global(global)) => Ok(self.reference_global(global, span)),
            Some(&Entity::Enumerator(value, ty)) => Ok(Expr::constant(value, ty.into(), span)),
            Some(Entity::Typedef(_)) => {
                Err(self.report_error(span, format!("expected a value, found the type `{name}`")))
            }
            Some(Entity::Generic(_)) => {
                let error = Diagnostic::error(
                    span,
                    format!("the generic function `{name}` can only be called"),
                );
                Err(self.report(error.note("its types are inferred from the arguments of a call")))
            }
            None if matches!(&**name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
                && !self.functions.is_empty() =>
            {
                self.build_string(self.encode_function_name(), Type::CHAR, span)
            }
            Some(Entity::Poisoned) | None => Err(self.report_undeclared(name, "declared", span)),
        }
    }

    /// Returns the characters of the current function's name, which is empty at file scope.
    fn encode_function_name(&self) -> Vec<u16> {
        let name = self.functions.last().map_or("", |function| &self.unit[function.global].name);
        name.bytes().map(u16::from).collect()
    }

    /// Returns an expression that names the global `id`, and records its first evaluated use.
    pub fn reference_global(&mut self, id: GlobalId, span: Span) -> Expr {
        let global = &mut self.unit[id];
        global.first_use = global.first_use.or(self.is_evaluated.then_some(span));
        let kind = if global.kind == GlobalKind::Dynamic {
            ExprKind::Dynamic(id)
        } else {
            ExprKind::Global(id)
        };
        Expr::new(kind, global.ty.clone(), span)
    }

    pub fn check_number(&mut self, spelling: &str, span: Span) -> CheckResult<Expr> {
        match literal::parse_number(spelling).map_err(|message| self.report_error(span, message))? {
            NumberLiteral::Integer(literal) if literal.long_count > 1 => {
                let replacement = spelling.replace("LL", "L").replace("ll", "l");
                let error = Self::build_long_long_error(span);
                Err(self.report(error.fix("if 32 bits are enough, write", span, replacement)))
            }
            NumberLiteral::Integer(literal) => {
                let ty = select_integer_type(literal).ok_or_else(|| {
                    self.report_error(span, literal::format_overflow_error(spelling))
                })?;
                Ok(Expr::constant(literal.value, ty.into(), span))
            }
            NumberLiteral::Float(value, suffix) => {
                if value.is_infinite() {
                    self.report_warning(
                        span,
                        format!(
                            "`{spelling}` is too large for a 32-bit `double`, and becomes infinity"
                        ),
                    );
                }
                let ty = match suffix {
                    None => Float::Double,
                    Some('f') => Float::Single,
                    Some(_) => Float::LongDouble,
                };
                Ok(Expr::new(ExprKind::Float(value), TypeKind::Float(ty).into(), span))
            }
        }
    }

    /// Returns the error for a `long long` type or constant at `span`.
    pub fn build_long_long_error(span: Span) -> Diagnostic {
        Diagnostic::error(span, "`long long` is not supported").note(
            "it needs 64 bits, or four of the LC-3's registers; the widest integer is the 32-bit `long`",
        )
    }

    fn decode_literal(&mut self, token: &Token, is_wide_string: bool) -> CheckResult<TextLiteral> {
        let spelling = token.spelling();
        let text = literal::parse_text(&spelling, is_wide_string)
            .map_err(|message| self.report_error(token.span, message))?;
        if let Some(trigraph) = literal::find_trigraph(&spelling) {
            let warning = Diagnostic::warning(
                token.span,
                format!("the trigraph `{trigraph}` is not replaced"),
            );
            self.report(warning.help("write `?\\?` for two question marks"));
        }
        if let Some(letter) = text.unknown_escape {
            self.report_warning(
                token.span,
                format!("unknown escape sequence `\\{letter}` is treated as `{letter}`"),
            );
        }
        Ok(text)
    }

    pub fn check_character(&mut self, token: &Token) -> CheckResult<Expr> {
        let text = self.decode_literal(token, literal::is_wide(&token.spelling()))?;
        let value = literal::evaluate_character(&text)
            .map_err(|message| self.report_error(token.span, message))?;
        if text.words.len() > 1 {
            let warning = Diagnostic::warning(
                token.span,
                "this character constant has more than one character",
            );
            self.report(warning.help("use double quotes for a string"));
        }
        Ok(Expr::constant(value, Type::INT, token.span))
    }

    /// Concatenates the adjacent string literals in `tokens`, which must not be empty.
    pub fn check_string(&mut self, tokens: &[Token]) -> CheckResult<Expr> {
        let is_wide_string = tokens.iter().any(|token| literal::is_wide(&token.spelling()));
        let mut words = Vec::new();
        for token in tokens {
            words.extend(match token.is("__function_name") {
                true => self.encode_function_name(),
                false => self.decode_literal(token, is_wide_string)?.words,
            });
        }
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        self.build_string(words, if is_wide_string { Type::INT } else { Type::CHAR }, span)
    }

    fn build_string(
        &mut self,
        mut words: Vec<u16>,
        element: Type,
        span: Span,
    ) -> CheckResult<Expr> {
        words.push(0);
        self.string_words += words.len();
        if self.string_words > limits::MAX_STRING_WORDS {
            return Err(self.report_fatal(
                span,
                format!(
                    "the string literals in this file exceed the limit of {} characters",
                    limits::MAX_STRING_WORDS
                ),
            ));
        }
        let ty = self.build_array_type(
            element,
            ArrayLength::Fixed(u32::try_from(words.len()).unwrap_or(u32::MAX)),
            span,
        )?;
        Ok(Expr::new(ExprKind::String(words.into()), ty, span))
    }

    /// Checks `record.name` or `record->name`.
    pub fn check_member_access(
        &mut self,
        record: Expr,
        operator: &Token,
        name: &Name,
        span: Span,
    ) -> CheckResult<Expr> {
        let full_span = record.span.to(span);
        let is_pointer =
            record.ty.decayed().pointee().is_some_and(|pointee| pointee.as_record().is_some());
        let mut lvalue = match (operator.is("->"), is_pointer, record.ty.as_record()) {
            (true, true, _) => self.convert_to_rvalue(record)?.into_deref(),
            (false, _, Some(_)) => record,
            (false, true, _) | (true, _, Some(_)) => {
                let (kind, replacement) =
                    if is_pointer { ("a pointer", "->") } else { ("not a pointer", ".") };
                let error = Diagnostic::error(
                    record.span,
                    format!("this is {kind}: it has type `{}`", record.ty),
                );
                return Err(self.report(error.fix(
                    format!("use `{replacement}`"),
                    operator.span,
                    replacement,
                )));
            }
            (_, false, None) => {
                let error =
                    Diagnostic::error(record.span, format!("`{}` has no members", record.ty));
                return Err(self.report(match &**name {
                    "length" | "size" if record.ty.decayed().is_pointer() => error.help(
                        "an array has `sizeof a / sizeof a[0]` elements, and a string `strlen(s)`",
                    ),
                    _ => error,
                }));
            }
        };
        loop {
            let (layout, member_index) = self.find_member(&lvalue.ty, name, span)?;
            let member = &layout.members[member_index];
            let ty = member.ty.clone().with_qualifiers(lvalue.ty.qualifiers);
            lvalue = Expr::new(
                ExprKind::Member(Box::new(lvalue), member.offset, member.bits),
                ty,
                full_span,
            );
            if member.name.is_some() {
                return Ok(lvalue);
            }
        }
    }

    /// Returns the layout of `ty` and the index of the member `name`. If `name` is inside an
    /// anonymous member, the index is that of the anonymous member.
    pub fn find_member(
        &mut self,
        ty: &Type,
        name: &Name,
        span: Span,
    ) -> CheckResult<(Rc<RecordLayout>, usize)> {
        let Some(layout) = ty.as_record().and_then(|record| record.layout()) else {
            let problem =
                if ty.as_record().is_some() { "is not defined yet" } else { "has no members" };
            return Err(self.report_error(span, format!("`{ty}` {problem}")));
        };
        let Some(member_index) = layout.find_member_index(name) else {
            let error =
                Diagnostic::error(span, format!("`{}` has no member `{name}`", ty.unqualified()));
            return Err(self.report(suggest_similar_name(error, name, layout.names(), span)));
        };
        Ok((layout, member_index))
    }

    /// Returns the size of `ty`; `description` names the operand in errors. As in gcc, `void` and
    /// function types have size 1.
    pub fn check_sizeof_type(
        &mut self,
        ty: &Type,
        description: &str,
        span: Span,
    ) -> CheckResult<Expr> {
        if !ty.is_void() && !ty.is_function() {
            self.require_complete(ty, description, span)?;
        }
        Ok(Expr::size_of(ty, span).unwrap_or_else(|| Expr::constant(1, Type::UNSIGNED, span)))
    }

    /// Checks `sizeof operand`, which evaluates `operand` only if it is a variable-length array.
    pub fn check_sizeof_expression(&mut self, operand: Expr, span: Span) -> CheckResult<Expr> {
        if operand.has_lvalue_kind() && operand.bit_field().is_some() {
            return Err(
                self.report_error(operand.span, "`sizeof` cannot be applied to a bit-field")
            );
        }
        self.report_if_some(warn::check_sizeof_parameter(&self.unit, &operand));
        let size = self.check_sizeof_type(&operand.ty, "the operand of `sizeof`", span)?;
        Ok(if operand.ty.is_variable_length() {
            Expr::comma(self.convert_to_rvalue(operand)?, size)
        } else {
            size
        })
    }
}

/// Returns the first type that can represent `literal` and is allowed by its radix and suffix.
fn select_integer_type(literal: IntegerLiteral) -> Option<Integer> {
    use Integer::*;
    let candidates: &[Integer] = match (literal.is_unsigned, literal.long_count, literal.is_decimal)
    {
        // As in C90, a decimal constant too large for `long` is `unsigned long`.
        (false, 0, true) => &[Int, Long, UnsignedLong],
        (false, 0, false) => &[Int, Unsigned, Long, UnsignedLong],
        (false, ..) => &[Long, UnsignedLong],
        (true, 0, _) => &[Unsigned, UnsignedLong],
        (true, ..) => &[UnsignedLong],
    };
    candidates.iter().copied().find(|ty| ty.can_represent(literal.value))
}
