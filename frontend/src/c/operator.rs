//! C's binary operators: spelling, precedence and constant evaluation.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Logical(Logical),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logical {
    And,
    Or,
}

impl BinaryOperator {
    pub fn from_symbol(symbol: &str) -> Option<BinaryOperator> {
        Some(match symbol {
            "*" => BinaryOperator::Arithmetic(Arithmetic::Multiply),
            "/" => BinaryOperator::Arithmetic(Arithmetic::Divide),
            "%" => BinaryOperator::Arithmetic(Arithmetic::Remainder),
            "+" => BinaryOperator::Arithmetic(Arithmetic::Add),
            "-" => BinaryOperator::Arithmetic(Arithmetic::Subtract),
            "<<" => BinaryOperator::Arithmetic(Arithmetic::ShiftLeft),
            ">>" => BinaryOperator::Arithmetic(Arithmetic::ShiftRight),
            "<" => BinaryOperator::Comparison(Comparison::Less),
            "<=" => BinaryOperator::Comparison(Comparison::LessOrEqual),
            ">" => BinaryOperator::Comparison(Comparison::Greater),
            ">=" => BinaryOperator::Comparison(Comparison::GreaterOrEqual),
            "==" => BinaryOperator::Comparison(Comparison::Equal),
            "!=" => BinaryOperator::Comparison(Comparison::NotEqual),
            "&" => BinaryOperator::Arithmetic(Arithmetic::And),
            "^" => BinaryOperator::Arithmetic(Arithmetic::Xor),
            "|" => BinaryOperator::Arithmetic(Arithmetic::Or),
            "&&" => BinaryOperator::Logical(Logical::And),
            "||" => BinaryOperator::Logical(Logical::Or),
            _ => return None,
        })
    }

    /// Returns the precedence, from 1 (`||`) to 10 (`*`).
    pub fn precedence(self) -> u8 {
        match self {
            BinaryOperator::Arithmetic(
                Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder,
            ) => 10,
            BinaryOperator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => 9,
            BinaryOperator::Arithmetic(Arithmetic::ShiftLeft | Arithmetic::ShiftRight) => 8,
            BinaryOperator::Comparison(comparison) if !comparison.is_equality() => 7,
            BinaryOperator::Comparison(_) => 6,
            BinaryOperator::Arithmetic(Arithmetic::And) => 5,
            BinaryOperator::Arithmetic(Arithmetic::Xor) => 4,
            BinaryOperator::Arithmetic(Arithmetic::Or) => 3,
            BinaryOperator::Logical(Logical::And) => 2,
            BinaryOperator::Logical(Logical::Or) => 1,
        }
    }
}

impl Arithmetic {
    /// Returns the operator of a compound assignment `symbol`, such as `+=`.
    pub fn from_assignment(symbol: &str) -> Option<Arithmetic> {
        match BinaryOperator::from_symbol(symbol.strip_suffix('=')?)? {
            BinaryOperator::Arithmetic(operator) => Some(operator),
            BinaryOperator::Comparison(_) | BinaryOperator::Logical(_) => None,
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Arithmetic::ShiftLeft | Arithmetic::ShiftRight)
    }

    pub fn accepts_floats(self) -> bool {
        self.evaluate_floats(0.0, 1.0).is_some()
    }

    /// Returns the result before truncation to the operand width `bits`, or `None` for a division
    /// by zero or an out-of-range shift.
    pub fn evaluate_integers(self, left: i128, right: i128, bits: u32) -> Option<i128> {
        let count = || u32::try_from(right).ok().filter(|&count| count < bits);
        match self {
            Arithmetic::Add => Some(left + right),
            Arithmetic::Subtract => Some(left - right),
            Arithmetic::Multiply => Some(left.wrapping_mul(right)),
            Arithmetic::Divide => left.checked_div(right),
            Arithmetic::Remainder => left.checked_rem(right),
            Arithmetic::And => Some(left & right),
            Arithmetic::Or => Some(left | right),
            Arithmetic::Xor => Some(left ^ right),
            Arithmetic::ShiftLeft => Some(left << count()?),
            Arithmetic::ShiftRight => Some(left >> count()?),
        }
    }

    pub fn evaluate_floats(self, left: f32, right: f32) -> Option<f32> {
        let result = match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide => left / right,
            _ => return None,
        };
        // NaN payloads differ between hosts, and the output must not depend on the host.
        Some(if result.is_nan() { f32::NAN } else { result })
    }
}

impl Comparison {
    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    pub fn evaluate<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
        }
    }
}

impl Logical {
    /// Returns true if `left`, the value of the left operand, determines the result.
    pub fn short_circuits_on(self, left: bool) -> bool {
        left == (self == Logical::Or)
    }
}
