//! GNU `asm` statements with an empty template, which programs use as optimization barriers.
//!
//! A barrier becomes a volatile load. The optimizer neither removes such a load nor reuses the
//! contents of memory across it.

use super::Parser;
use crate::c::check::{CheckResult, ErrorReported};
use crate::c::token::TokenKind;
use crate::c::tree::{Expr, ExprKind, Stmt};
use crate::c::types::{ArrayLength, Qualifiers, Type};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

struct AsmOperand {
    constraint: String,
    expr: Expr,
}

impl Parser<'_> {
    /// Returns true if the next token starts an `asm` construct.
    pub(super) fn at_asm(&self) -> bool {
        self.at("__asm__")
            || self.is_contextual_keyword(self.peek(), "asm")
                && matches!(self.peek_at(1).symbol(), "(" | "volatile" | "inline" | "goto")
    }

    /// Reports that the `asm` construct at `span` is not an empty statement.
    pub(super) fn report_inline_assembly(&mut self, span: Span) -> ErrorReported {
        let error = Diagnostic::error(span, "inline assembly is not supported").note(
            "the only form of `asm` is a barrier, such as `asm volatile(\"\" ::: \"memory\");`",
        );
        self.checker.report(error.help("link a `.asm` file, or use `__builtin_trap`"))
    }

    /// barrier: "asm" {"volatile" | "inline"} "(" strings
    ///     [":" operands [":" operands [":" [strings {"," strings}]]]] ")" ";"
    pub(super) fn parse_barrier(&mut self) -> CheckResult<Stmt> {
        let start = self.advance().span;
        while self.eat("volatile") || self.eat("inline") {}
        if !self.eat("(") || !self.parse_text()?.trim().is_empty() {
            return Err(self.report_inline_assembly(self.span_from(start)));
        }
        let (outputs, inputs) = (self.parse_asm_operands()?, self.parse_asm_operands()?);
        if self.eat(":") && !self.at(")") {
            while self.parse_strings().map(|_| self.eat(","))? {}
        }
        self.expect(")")?;
        let mut effects = self.evaluate_asm_operands(outputs, inputs)?;
        effects.push(build_volatile_load(self.span_from(start)));
        self.expect(";").map(|()| Stmt::Sequence(effects.into_iter().map(Stmt::Expr).collect()))
    }

    /// operands: [operand {"," operand}]
    /// operand: ["[" identifier "]"] strings "(" expression ")"
    ///
    /// Also consumes the `:` before the operands. Without it there are none.
    fn parse_asm_operands(&mut self) -> CheckResult<Vec<AsmOperand>> {
        let mut operands = Vec::new();
        let mut has_next =
            self.eat(":") && (self.at("[") || matches!(self.peek().kind, TokenKind::String(_)));
        while has_next {
            if self.at("[") {
                self.skip_brackets("[", "]")?;
            }
            let constraint = self.parse_text()?;
            let expr = self.parse_parenthesized(Self::parse_expression)?;
            operands.push(AsmOperand { constraint, expr });
            has_next = self.eat(",");
        }
        Ok(operands)
    }

    /// Returns expressions that evaluate each operand once. An input whose constraint is the index
    /// of an output shares its location, and so is copied to it. Other outputs keep their values.
    fn evaluate_asm_operands(
        &mut self,
        outputs: Vec<AsmOperand>,
        inputs: Vec<AsmOperand>,
    ) -> CheckResult<Vec<Expr>> {
        let mut outputs: Vec<_> = outputs.into_iter().map(|output| Some(output.expr)).collect();
        let (mut effects, mut copies) = (Vec::new(), Vec::new());
        for AsmOperand { constraint, expr } in inputs {
            let (span, value) = (expr.span, self.checker.convert_to_rvalue(expr)?);
            if !constraint.contains(|c: char| c.is_ascii_digit() || c == '[') {
                effects.push(value);
                continue;
            }
            let output =
                constraint.parse().ok().and_then(|index: usize| outputs.get_mut(index)?.take());
            let output = output.ok_or_else(|| {
                self.report_error(
                    span,
                    format!("the constraint `{constraint}` is not the index of an output"),
                )
            })?;
            // Every input is read before any output is written.
            let value = self.checker.check_cast(value, &output.ty, span)?;
            let local = self.checker.add_local(None, value.ty.clone(), span);
            let temporary = Expr::local(local, value.ty.clone(), span);
            copies.push(self.checker.check_assignment(output, temporary.clone())?);
            effects.push(Expr::assign(temporary, value));
        }
        for output in outputs.into_iter().flatten() {
            effects.push(match output.bit_field() {
                Some(_) => self.checker.convert_to_rvalue(output)?,
                None => self.checker.check_address_of(output)?,
            });
        }
        effects.append(&mut copies);
        Ok(effects)
    }
}

/// Returns the expression `*(volatile char *)""`.
fn build_volatile_load(span: Span) -> Expr {
    let string = ExprKind::String([0].into());
    let string = Expr::new(string, Type::CHAR.into_array(ArrayLength::Fixed(1)), span);
    let word = Type::CHAR.with_qualifiers(Qualifiers { is_const: false, is_volatile: true });
    string.into_address(word.into_pointer()).into_deref().into_load()
}
