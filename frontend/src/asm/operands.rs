//! Parses the operands of one statement, with one method for each kind of operand.

use lc3_interp::{Addr, Conditions, Edition, Instruction, Operand, Reg, low_byte};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;

use super::hint::{OperandKind, suggest_remedy};
use super::labels::{LabelSet, undefined_label};
use super::lexer::{Token, TokenKind};
use super::line::{check_label, reserved_word_error};
use super::literal::{Number, parse_numeral, parse_word, unquote};
use super::mnemonic::Mnemonic;
use super::statement::{LabelReference, StatementKind, pc_offset_mut};

type ParseResult<T> = Result<T, Diagnostic>;

/// Parses `text` as a register name, ignoring case.
pub fn parse_register(text: &str) -> Option<Reg> {
    match *text.as_bytes() {
        [b'R' | b'r', digit @ b'0'..=b'7'] => Some(Reg::from_bits((digit - b'0').into())),
        _ => None,
    }
}

enum OperandValue<'a> {
    Number(Number<'a>),
    Label(LabelReference),
}

pub(super) struct OperandParser<'a, 'p> {
    mnemonic: Token<'a>,
    operands: &'p [Token<'a>],
    /// The operands that have not been consumed.
    rest: &'p [Token<'a>],
    /// The span of the last consumed token. A missing operand is reported after it.
    previous_span: Span,
    labels: &'p LabelSet<'a>,
    edition: Edition,
    diagnostics: &'p mut Diagnostics,
}

impl<'a, 'p> OperandParser<'a, 'p> {
    pub fn new(
        mnemonic: Token<'a>,
        rest: &'p [Token<'a>],
        labels: &'p LabelSet<'a>,
        edition: Edition,
        diagnostics: &'p mut Diagnostics,
    ) -> Self {
        OperandParser {
            mnemonic,
            operands: rest,
            rest,
            previous_span: mnemonic.span,
            labels,
            edition,
            diagnostics,
        }
    }

    /// Parses all operands of `mnemonic`, and returns the statement.
    pub fn parse_statement(mut self, mnemonic: Mnemonic) -> ParseResult<StatementKind> {
        let kind = self.parse_kind(mnemonic)?;
        match self.rest.first() {
            Some(&extra) => Err(self.unexpected_token_error("the end of the line or a `;`", extra)),
            None => Ok(kind),
        }
    }

    fn parse_kind(&mut self, mnemonic: Mnemonic) -> ParseResult<StatementKind> {
        use Instruction::*;
        let offset = 0;
        let instruction = match mnemonic {
            Mnemonic::Add => Add {
                dr: self.parse_register()?,
                sr: self.parse_register()?,
                operand: self.parse_operand()?,
            },
            Mnemonic::And => And {
                dr: self.parse_register()?,
                sr: self.parse_register()?,
                operand: self.parse_operand()?,
            },
            Mnemonic::Not => Not { dr: self.parse_register()?, sr: self.parse_register()? },
            Mnemonic::Br(bits) => Br { on: Conditions::from_bits(bits), offset },
            Mnemonic::Nop if self.rest.is_empty() => {
                return Ok(StatementKind::Instruction(Instruction::decode(0)));
            }
            Mnemonic::Nop => Br { on: Conditions::NONE, offset },
            Mnemonic::Jmp => Jmp { base: self.parse_register()? },
            Mnemonic::Ret => Jmp { base: Reg::R7 },
            Mnemonic::Jmpt => self.parse_register().map(|base| self.encode_jmpt(base))?,
            Mnemonic::Rtt => self.encode_jmpt(Reg::R7),
            Mnemonic::Jsr => Jsr { offset },
            Mnemonic::Jsrr => Jsrr { base: self.parse_register()? },
            Mnemonic::Ld => Ld { dr: self.parse_register()?, offset },
            Mnemonic::Ldi => Ldi { dr: self.parse_register()?, offset },
            Mnemonic::Ldr => Ldr {
                dr: self.parse_register()?,
                base: self.parse_register()?,
                offset: self.parse_signed("an offset", 6)?,
            },
            Mnemonic::Lea => Lea { dr: self.parse_register()?, offset },
            Mnemonic::St => St { sr: self.parse_register()?, offset },
            Mnemonic::Sti => Sti { sr: self.parse_register()?, offset },
            Mnemonic::Str => Str {
                sr: self.parse_register()?,
                base: self.parse_register()?,
                offset: self.parse_signed("an offset", 6)?,
            },
            Mnemonic::Trap => Trap { vector: self.parse_vector()? },
            Mnemonic::Service(trap) => Trap { vector: trap.vector() },
            Mnemonic::Rti => Rti,
            Mnemonic::Orig => return Ok(StatementKind::Orig(self.parse_origin()?)),
            Mnemonic::End => return Ok(StatementKind::End),
            Mnemonic::Fill => return self.parse_fill(),
            Mnemonic::Blkw => return self.parse_blkw(),
            Mnemonic::Stringz => return self.parse_stringz(),
            Mnemonic::External => return self.parse_external(),
        };
        self.parse_target(instruction)
    }

    /// Returns the encoding of PennSim's `JMPT base`, a JMP with bit 0 set. It is a warning and not
    /// an error, because PennSim's operating system uses it in boot code that need not run.
    fn encode_jmpt(&mut self, base: Reg) -> Instruction {
        let Token { text, span, .. } = self.mnemonic;
        let message = format!("only PennSim has `{text}`, and it is an illegal instruction here");
        self.diagnostics.push(
            Diagnostic::warning(span, message).help("if it is to run, enter user mode with RTI"),
        );
        Instruction::decode(Instruction::Jmp { base }.encode() | 1)
    }

    /// `target = label | number`, if `instruction` has a PC offset. A number is the offset itself.
    fn parse_target(&mut self, mut instruction: Instruction) -> ParseResult<StatementKind> {
        if let Some((offset, bits)) = pc_offset_mut(&mut instruction) {
            *offset = match self.parse_value("a label or an offset")? {
                OperandValue::Label(reference) => {
                    return Ok(StatementKind::Relative(instruction, reference));
                }
                OperandValue::Number(number) => self.check_offset(number, bits)?,
            };
        }
        Ok(StatementKind::Instruction(instruction))
    }

    /// Returns `number` as a PC offset of `bits` bits, unless it is a mistyped label.
    fn check_offset(&mut self, number: Number<'a>, bits: u32) -> ParseResult<i16> {
        let Token { text, span, .. } = number.token;
        let is_short_binary = text.starts_with(['b', 'B']) && text.len() <= "b111".len();
        match self.labels.find_similar(text) {
            Some(label) if is_short_binary => {
                return Err(undefined_label(text, Some(span), Some(label)));
            }
            None if is_short_binary => {
                let message = format!("no label is named `{text}`, so it is a binary offset");
                let offset = format!("#{}", number.value);
                let warning = Diagnostic::warning(span, message);
                self.diagnostics.push(warning.fix("if that is intended, write", span, offset));
            }
            _ => self.warn_if_similar_to_label(number),
        }
        number.to_signed(bits, self.edition, self.diagnostics).map_err(|error| {
            error.help(
                "a number here is an offset from the next instruction, not an address or a value",
            )
        })
    }

    fn warn_if_similar_to_label(&mut self, number: Number<'a>) {
        let Token { text, span, .. } = number.token;
        if let Some(label) = self.labels.find_similar(text) {
            let message = format!("`{text}` is the number {}, not a label", number.value);
            let warning = Diagnostic::warning(span, message)
                .help(format!("if a number is intended, write `#{text}`"));
            self.diagnostics.push(warning.fix(format!("did you mean `{label}`?"), span, label));
        }
    }

    /// `".ORIG" number`
    fn parse_origin(&mut self) -> ParseResult<Addr> {
        let number = self.parse_number("an address")?;
        let origin = Addr(number.to_unsigned("an address", u16::MAX)?);
        // An aligned decimal origin, such as 512 or 12288, is deliberate.
        if number.radix == 10 && (10..10_000).contains(&origin.0) && !origin.0.is_multiple_of(0x80)
        {
            self.warn_missing_hex_prefix(number, &format!("the origin is {origin}"));
        }
        Ok(origin)
    }

    /// Warns that `number` is decimal, with the result described by `consequence`.
    fn warn_missing_hex_prefix(&mut self, number: Number<'a>, consequence: &str) {
        let Token { text, span, .. } = number.token;
        let warning = Diagnostic::warning(span, format!("`{text}` is decimal, so {consequence}"));
        let hex = format!("x{}", number.value);
        self.diagnostics.push(warning.fix("a hex number starts with `x`", span, hex));
    }

    /// `".FILL" value`
    fn parse_fill(&mut self) -> ParseResult<StatementKind> {
        Ok(match self.parse_value("a number or a label")? {
            OperandValue::Number(number) => {
                // Data is usually in hex, so `x0` is not a typo even if a label `XS` exists.
                if number.radix == 2 {
                    self.warn_if_similar_to_label(number);
                }
                StatementKind::Fill(number.to_word()?)
            }
            OperandValue::Label(reference) => StatementKind::Address(reference),
        })
    }

    /// `".BLKW" number number?`
    fn parse_blkw(&mut self) -> ParseResult<StatementKind> {
        let count = self.parse_unsigned("a number of words")?;
        if self.rest.is_empty() {
            return Ok(StatementKind::Reserved(count));
        }
        let fill = self.parse_number("the end of the line or a value for the words")?.to_word()?;
        Ok(StatementKind::Block { count, fill })
    }

    /// `".STRINGZ" string`
    fn parse_stringz(&mut self) -> ParseResult<StatementKind> {
        const EXPECTED: &str = "a string in double quotes";
        match self.next_token(EXPECTED)? {
            token if token.kind == TokenKind::String => {
                unquote(token, self.diagnostics).map(StatementKind::Stringz)
            }
            token => Err(self.unexpected_token_error(EXPECTED, token)),
        }
    }

    /// `".EXTERNAL" label`
    fn parse_external(&mut self) -> ParseResult<StatementKind> {
        let name = self.next_token("a label")?;
        check_label(name, false).map(|()| StatementKind::External(name.text.to_owned()))
    }

    fn parse_register(&mut self) -> ParseResult<Reg> {
        const EXPECTED: &str = "a register, R0 to R7";
        let token = self.next_token(EXPECTED)?;
        parse_register(token.text).ok_or_else(|| self.unexpected_token_error(EXPECTED, token))
    }

    /// `operand = register | number`
    fn parse_operand(&mut self) -> ParseResult<Operand> {
        match self.rest.first().and_then(|token| parse_register(token.text)) {
            Some(_) => self.parse_register().map(Operand::Reg),
            None => {
                let number = self.parse_number("a register or a number")?;
                let value = number.to_signed(5, self.edition, self.diagnostics).map_err(|error| {
                    let text = number.token.text;
                    error.help(format!(
                        "for a larger constant, LD it from a labelled `.FILL {text}`"
                    ))
                });
                value.map(Operand::Imm)
            }
        }
    }

    fn parse_vector(&mut self) -> ParseResult<u8> {
        let number = self.parse_number("a trap vector")?;
        if number.radix == 10 && (20..=25).contains(&number.value) {
            self.warn_missing_hex_prefix(number, &format!("this is trap x{:02X}", number.value));
        }
        number.to_unsigned("a trap vector", u8::MAX.into()).map(low_byte)
    }

    fn parse_signed(&mut self, expected: &str, bits: u32) -> ParseResult<i16> {
        self.parse_number(expected)?.to_signed(bits, self.edition, self.diagnostics)
    }

    fn parse_unsigned(&mut self, expected: &str) -> ParseResult<u16> {
        self.parse_number(expected)?.to_unsigned(expected, u16::MAX)
    }

    /// `number = numeral | character`
    fn parse_number(&mut self, expected: &str) -> ParseResult<Number<'a>> {
        let token = self.next_token(expected)?;
        Number::parse(token, self.diagnostics)?
            .ok_or_else(|| self.unexpected_token_error(expected, token))
    }

    /// `value = number | label (("+" | "-") numeral)?`
    fn parse_value(&mut self, expected: &str) -> ParseResult<OperandValue<'a>> {
        let token = self.next_token(expected)?;
        let Token { text, span, .. } = token;
        let reference = |label: &str, offset| {
            Ok(OperandValue::Label(LabelReference {
                label: label.to_owned(),
                offset,
                span: Some(span),
            }))
        };
        if let Some(label) = self.labels.find(text, span)? {
            // A defined label takes priority over a binary number, as in lc3as, which has no binary
            // literals. lc3as silently reads a label such as `x1` as hex, so that case is an error.
            if let Some((value, 16)) = parse_numeral(text) {
                let message =
                    format!("`{text}` could be the label `{label}` or the number {value}");
                return Err(Diagnostic::error(span, message)
                    .help("give the label a name that is not a hex number"));
            }
            return reference(label, 0);
        }
        if let Some(number) = Number::parse(token, self.diagnostics)? {
            return Ok(OperandValue::Number(number));
        }
        if Mnemonic::parse(text).is_some() {
            return Err(reserved_word_error(token));
        }
        check_label(token, false).map_err(|_| self.unexpected_token_error(expected, token))?;
        if let Some((name, offset_text)) = text.rfind(['+', '-']).map(|sign| text.split_at(sign))
            && let Some(offset) = parse_word(offset_text)
            && let Some(label) = self.labels.find(name, span)?
        {
            return reference(label, offset.cast_signed());
        }
        reference(text, 0)
    }

    fn next_token(&mut self, expected: &str) -> ParseResult<Token<'a>> {
        let Some(&token) = self.rest.split_off_first() else {
            let message = format!("`{}` needs {expected} here", self.mnemonic.text);
            return Err(self.with_example(Diagnostic::error(self.previous_span.after(), message)));
        };
        self.previous_span = token.span;
        Ok(token)
    }

    fn unexpected_token_error(&self, expected: &str, found: Token<'_>) -> Diagnostic {
        let text = found.text.lines().next().unwrap_or_default();
        let error = Diagnostic::error(found.span, format!("expected {expected}, found `{text}`"));
        match self.find_remedy(found) {
            Some(remedy) => error.help(remedy),
            None => self.with_example(error),
        }
    }

    /// Returns a remedy for the unexpected operand `found`.
    fn find_remedy(&self, found: Token<'_>) -> Option<String> {
        let Token { text, span, .. } = found;
        let kind = match found.kind {
            TokenKind::String => OperandKind::String,
            TokenKind::Character => OperandKind::Number,
            _ if parse_register(text).is_some() => OperandKind::Register,
            _ if matches!(self.labels.find(text, span), Ok(Some(_))) => OperandKind::Label,
            _ if parse_numeral(text).is_some() => OperandKind::Number,
            _ => OperandKind::Other,
        };
        let index = self.operands.iter().position(|operand| operand.span == span)?;
        suggest_remedy(Mnemonic::parse(self.mnemonic.text)?, self.operands, index, kind)
    }

    fn with_example(&self, error: Diagnostic) -> Diagnostic {
        error.help(format!("it is written like `{}`", Mnemonic::format_example(self.mnemonic.text)))
    }
}
