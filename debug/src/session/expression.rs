//! The parser for debugger expressions: C's operators on numbers, registers, labels and variables.
//!
//! Names are resolved during evaluation, because `x1` or `R0` may be a variable of the program.

use std::fmt;
use std::str::FromStr;

/// The maximum number of tokens in an expression. It bounds the tree depth, and so the recursion
/// depth.
const MAX_TOKENS: usize = 256;

/// A parsed expression. It displays as its source text.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    text: String,
    pub(super) tree: SyntaxTree,
}

/// The reason that an expression could not be parsed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SyntaxError {
    /// The expression is too long.
    #[error("an expression may have at most {MAX_TOKENS} tokens")]
    TooManyTokens,
    /// A token was unexpected. Holds a description of the expected syntax, and the actual token.
    #[error("expected {0}, found `{1}`")]
    UnexpectedToken(String, String),
    /// The input ended early. Holds a description of the expected syntax.
    #[error("expected {0} at the end of the command")]
    UnexpectedEnd(String),
    /// This literal is malformed or out of range.
    #[error("`{0}` is not a 32-bit number or a character")]
    InvalidLiteral(String),
    /// The expression contains a function call.
    #[error("an expression cannot call a function")]
    FunctionCall,
}

impl FromStr for Expression {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser::new(text)?;
        let tree = parser.parse_expression()?;
        parser.expect_end()?;
        Ok(Self { text: text.trim().to_owned(), tree })
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expression {
    /// Parses `text` as `[ expression "=" ] expression`, and returns the target and the value.
    pub(crate) fn parse_assignment(text: &str) -> Result<(Option<Self>, Self), SyntaxError> {
        let tokens = Parser::new(text)?.tokens;
        let operator = tokens.into_iter().rfind(|&token| token == "=");
        match operator.and_then(|token| text.substr_range(token)) {
            Some(range) => Ok((Some(text[..range.start].parse()?), text[range.end..].parse()?)),
            None => Ok((None, text.parse()?)),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum SyntaxTree {
    Integer(i64),
    /// A literal such as `0x3000`. In assembly code it has pointer type, like `x3000`.
    Hexadecimal(i64),
    Real(f32),
    Name(String),
    Unary(UnaryOperator, Box<SyntaxTree>),
    Binary(BinaryOperator, Box<SyntaxTree>, Box<SyntaxTree>),
    Member(Box<SyntaxTree>, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum UnaryOperator {
    Negate,
    Not,
    Complement,
    Dereference,
    AddressOf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BinaryOperator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// The binary operators, from lowest to highest precedence.
const PRECEDENCE_LEVELS: [&[(&str, BinaryOperator)]; 10] = [
    &[("||", BinaryOperator::Or)],
    &[("&&", BinaryOperator::And)],
    &[("|", BinaryOperator::BitOr)],
    &[("^", BinaryOperator::BitXor)],
    &[("&", BinaryOperator::BitAnd)],
    &[("==", BinaryOperator::Equal), ("!=", BinaryOperator::NotEqual)],
    &[
        ("<", BinaryOperator::Less),
        ("<=", BinaryOperator::LessOrEqual),
        (">", BinaryOperator::Greater),
        (">=", BinaryOperator::GreaterOrEqual),
    ],
    &[("<<", BinaryOperator::ShiftLeft), (">>", BinaryOperator::ShiftRight)],
    &[("+", BinaryOperator::Add), ("-", BinaryOperator::Subtract)],
    &[
        ("*", BinaryOperator::Multiply),
        ("/", BinaryOperator::Divide),
        ("%", BinaryOperator::Remainder),
    ],
];

const PREFIX_OPERATORS: [(&str, UnaryOperator); 5] = [
    ("-", UnaryOperator::Negate),
    ("!", UnaryOperator::Not),
    ("~", UnaryOperator::Complement),
    ("*", UnaryOperator::Dereference),
    ("&", UnaryOperator::AddressOf),
];

impl SyntaxTree {
    /// Returns the names that the expression references.
    pub fn collect_names(&self) -> Vec<&str> {
        match self {
            Self::Integer(_) | Self::Hexadecimal(_) | Self::Real(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Unary(_, operand) | Self::Member(operand, _) => operand.collect_names(),
            Self::Binary(_, left, right) => [left.collect_names(), right.collect_names()].concat(),
        }
    }
}

fn is_word_start(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '#')
}

/// Returns the length in bytes of the first token of `text`, whose first character is `first`.
fn measure_token(text: &str, first: char) -> usize {
    const TWO_CHARACTER_OPERATORS: [&str; 9] =
        ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "->"];
    let scan_while = |from: usize, predicate: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !predicate(c)).map_or(text.len(), |end| from + end)
    };
    match first {
        '0'..='9' => scan_while(0, &|c| c.is_alphanumeric() || c == '.'),
        '#' if text.starts_with("#-") => scan_while(2, &is_word_start),
        '\'' if text.starts_with("'\\''") => 4,
        '\'' => text.len().min(scan_while(1, &|c| c != '\'') + 1),
        _ if is_word_start(first) => scan_while(0, &is_word_start),
        _ if TWO_CHARACTER_OPERATORS.iter().any(|pair| text.starts_with(pair)) => 2,
        _ => first.len_utf8(),
    }
}

/// Parses `word` as a hexadecimal number in assembly syntax, such as `x3000`.
pub(super) fn parse_hexadecimal(word: &str) -> Option<i64> {
    u32::from_str_radix(word.strip_prefix(['x', 'X'])?, 16).ok().map(i64::from)
}

fn parse_literal(token: &str) -> Option<SyntaxTree> {
    if let Some(quoted) = token.strip_prefix('\'') {
        let byte = match quoted.strip_suffix('\'')?.as_bytes() {
            br"\n" => b'\n',
            br"\t" => b'\t',
            br"\r" => b'\r',
            br"\0" => 0,
            [b'\\', byte @ (b'\\' | b'\'')] | [byte] => *byte,
            _ => return None,
        };
        return Some(SyntaxTree::Integer(byte.into()));
    }
    if token.contains('.') {
        return token.parse().ok().map(SyntaxTree::Real);
    }
    if let Some(value) = token.strip_prefix('0').and_then(parse_hexadecimal) {
        return Some(SyntaxTree::Hexadecimal(value));
    }
    let value: i64 = token.trim_start_matches('#').parse().ok()?;
    (value.unsigned_abs() <= u32::MAX.into()).then_some(SyntaxTree::Integer(value))
}

/// A precedence-climbing parser.
struct Parser<'a> {
    /// The remaining tokens, in reverse order.
    tokens: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self, SyntaxError> {
        let mut tokens = Vec::new();
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            if tokens.len() == MAX_TOKENS {
                return Err(SyntaxError::TooManyTokens);
            }
            let (token, after) = rest.split_at(measure_token(rest, first));
            tokens.push(token);
            rest = after.trim_start();
        }
        tokens.reverse();
        Ok(Self { tokens })
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), SyntaxError> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected_token(&format!("`{token}`"))) }
    }

    fn expect_end(&self) -> Result<(), SyntaxError> {
        if self.tokens.is_empty() { Ok(()) } else { Err(self.unexpected_token("an operator")) }
    }

    fn unexpected_token(&self, description: &str) -> SyntaxError {
        match self.tokens.last() {
            Some(&token) => SyntaxError::UnexpectedToken(description.to_owned(), token.to_owned()),
            None => SyntaxError::UnexpectedEnd(description.to_owned()),
        }
    }

    /// expression = unary { binary-operator unary }
    fn parse_expression(&mut self) -> Result<SyntaxTree, SyntaxError> {
        self.parse_binary(0)
    }

    fn parse_binary(&mut self, min_level: usize) -> Result<SyntaxTree, SyntaxError> {
        let mut left = self.parse_unary()?;
        while let Some((level, operator)) = self.parse_binary_operator(min_level) {
            left = SyntaxTree::Binary(operator, left.into(), self.parse_binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn parse_binary_operator(&mut self, min_level: usize) -> Option<(usize, BinaryOperator)> {
        (min_level..PRECEDENCE_LEVELS.len()).find_map(|level| {
            let &(_, operator) =
                PRECEDENCE_LEVELS[level].iter().find(|(token, _)| self.eat(token))?;
            Some((level, operator))
        })
    }

    /// unary = prefix-operator unary | postfix
    fn parse_unary(&mut self) -> Result<SyntaxTree, SyntaxError> {
        match PREFIX_OPERATORS.iter().find(|(token, _)| self.eat(token)) {
            Some(&(_, operator)) => Ok(SyntaxTree::Unary(operator, self.parse_unary()?.into())),
            None => self.parse_postfix(),
        }
    }

    /// postfix = primary { "[" expression "]" | "." name | "->" name }
    fn parse_postfix(&mut self) -> Result<SyntaxTree, SyntaxError> {
        let dereference =
            |pointer: SyntaxTree| SyntaxTree::Unary(UnaryOperator::Dereference, pointer.into());
        let mut base = self.parse_primary()?;
        loop {
            base = if self.eat("[") {
                let index = self.parse_expression()?;
                self.expect("]")?;
                dereference(SyntaxTree::Binary(BinaryOperator::Add, base.into(), index.into()))
            } else if self.eat(".") {
                SyntaxTree::Member(base.into(), self.parse_name("a member's name")?)
            } else if self.eat("->") {
                SyntaxTree::Member(dereference(base).into(), self.parse_name("a member's name")?)
            } else if self.eat("(") {
                return Err(SyntaxError::FunctionCall);
            } else {
                return Ok(base);
            };
        }
    }

    /// primary = "(" expression ")" | literal | name
    fn parse_primary(&mut self) -> Result<SyntaxTree, SyntaxError> {
        if self.eat("(") {
            let inner = self.parse_expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        match self.tokens.pop_if(|token| token.starts_with(|c| matches!(c, '0'..='9' | '#' | '\'')))
        {
            Some(token) => {
                parse_literal(token).ok_or_else(|| SyntaxError::InvalidLiteral(token.to_owned()))
            }
            None => self.parse_name("a value").map(SyntaxTree::Name),
        }
    }

    fn parse_name(&mut self, description: &str) -> Result<String, SyntaxError> {
        let name = self.tokens.pop_if(|token| token.starts_with(is_word_start));
        name.map(str::to_owned).ok_or_else(|| self.unexpected_token(description))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_tree(text: &str) -> SyntaxTree {
        text.parse::<Expression>().unwrap().tree
    }

    fn assert_same_tree(a: &str, b: &str) {
        assert_eq!(parse_tree(a), parse_tree(b));
    }

    #[test]
    fn parser_uses_c_precedence() {
        assert_same_tree("a || b && c == 1 + 2 * -3", "a || (b && (c == (1 + (2 * (-3)))))");
        assert_same_tree("a - b - c", "(a - b) - c");
        assert_same_tree("*p->next[2]", "*(*((*p).next + 2))");
    }

    #[test]
    fn parser_accepts_c_and_assembly_literals() {
        assert_same_tree("#65 + 'A' + '\\''", "65 + 65 + 39");
        assert_eq!(parse_tree("#-3"), SyntaxTree::Integer(-3));
    }

    #[test]
    fn parser_limits_token_count() {
        let error = "(".repeat(100_000).parse::<Expression>().unwrap_err();
        assert_eq!(error.to_string(), "an expression may have at most 256 tokens");
    }
}
