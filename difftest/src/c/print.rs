//! Prints a syntax tree as C, preceded by the sections of the prelude that it uses.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::ptr;

use super::tree::{
    Argument, Block, Exposure, Expression, Function, Harness, Helper, HiddenAddress, Initializer,
    LoopForm, Mode, Name, Parameter, Signature, Statement, Storage, Unit,
};
use super::types::{Record, Scalar, Type};
use super::value::{Binary, Unary, Value};

/// The size of each coroutine's stack. The evaluator rejects programs that might need more.
pub(super) const COROUTINE_STACK: usize = 4000;

/// The prelude. Each section follows a line `// for WORD...`, and is included if the program
/// contains one of those words.
const PRELUDE: &str = include_str!("prelude.c");

/// The source text of a program.
pub(super) struct Listing {
    pub(super) text: String,
    /// The number of lines from the start of each statement to the end of the text.
    remaining_lines: HashMap<*const Statement, usize>,
}

impl Listing {
    /// Returns the 1-based number of the first line of `statement`, which is in the printed tree.
    pub(super) fn get_line(&self, statement: &Statement) -> usize {
        self.text.lines().count() - self.remaining_lines[&ptr::from_ref(statement)] + 1
    }
}

pub(super) fn print_unit(unit: &Unit) -> Listing {
    let mut printer = Printer::default();
    unit.records.iter().for_each(|record| printer.print_record(record));
    unit.items.iter().for_each(|item| printer.print_statement(item));
    printer.print_braced("int main(void)", &unit.main, &["return report();"]);
    printer.text.insert_str(0, &printer.relays.concat());
    let parts = PRELUDE.split("// for ").filter_map(|part| part.split_once('\n'));
    let used =
        parts.filter(|(words, _)| words.split_whitespace().any(|word| printer.text.contains(word)));
    let text = used.map(|(_, code)| code).chain([printer.text.as_str()]).collect();
    let starts = printer.statement_starts.into_iter();
    let remaining_lines = starts.map(|(key, start)| (key, printer.line_count - start)).collect();
    Listing { text, remaining_lines }
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
    line_count: usize,
    /// Each statement, with the number of lines that were printed before it.
    statement_starts: Vec<(*const Statement, usize)>,
    /// The definitions of the relays that `text` calls.
    relays: Vec<String>,
}

impl Printer {
    fn print_line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
        self.line_count += 1;
    }

    /// Prints `head {`, then `block`, the lines of `tail`, and `}`.
    fn print_braced(&mut self, head: impl Display, block: &[Statement], tail: &[&str]) {
        self.print_line(format!("{head} {{").trim_start());
        self.depth += 1;
        block.iter().for_each(|statement| self.print_statement(statement));
        tail.iter().for_each(|line| self.print_line(line));
        self.depth -= 1;
        self.print_line("}");
    }

    fn print_record(&mut self, record: &Record) {
        let members = record.members.iter().enumerate();
        let members: String =
            members.map(|(index, ty)| format_declaration(ty, format!("m{index}")) + "; ").collect();
        self.print_line(format!(
            "{}{record} {{ {members}}};",
            get_generic_prefix(record.is_generic)
        ));
    }

    fn print_function(&mut self, function: &Function) {
        let Function { name, signature, parameters, is_static, body } = function;
        let names: Vec<String> = parameters.iter().map(Name::to_string).collect();
        let (generic, linkage) =
            (get_generic_prefix(signature.is_generic), if *is_static { "static " } else { "" });
        self.print_braced(
            format!("{generic}{linkage}{}", format_prototype(signature, name, &names)),
            body,
            &[],
        );
    }

    fn print_statement(&mut self, statement: &Statement) {
        self.statement_starts.push((statement, self.line_count));
        match statement {
            Statement::Declare { name, ty, storage, initializer } => {
                self.print_line(format!(
                    "{storage}{} = {initializer};",
                    format_declaration(ty, name)
                ));
            }
            Statement::DeclareVariableLengthArray { name, element, length, extra } => {
                self.print_line(format!("{element} {name}[{length} + ({extra} & 7)];"));
            }
            Statement::DeclarePointer { name, ty, target } => {
                self.print_line(format!(
                    "{} = &{target};",
                    format_declaration(ty, format!("*{name}"))
                ));
            }
            Statement::Define(function) => self.print_function(function),
            Statement::Assign { target, operator, value } => {
                self.print_line(match (operator, value) {
                    (
                        Some(Binary::Add),
                        Expression::Constant(Value { bits: 1, ty: Scalar::Int }),
                    ) => {
                        format!("{target}++;")
                    }
                    (
                        Some(Binary::Subtract),
                        Expression::Constant(Value { bits: 1, ty: Scalar::Int }),
                    ) => format!("--{target};"),
                    (Some(operator), _) => format!("{target} {operator}= {value};"),
                    (None, _) => format!("{target} = {value};"),
                })
            }
            Statement::UpdateChecksum(value) => self.print_line(format!("mix({value});")),
            Statement::If { condition, then, otherwise } => {
                self.print_braced(format!("if ({condition})"), then, &[]);
                if !otherwise.is_empty() {
                    self.print_braced("else", otherwise, &[]);
                }
            }
            Statement::Loop { counter, iteration_count, form, body } => {
                self.print_loop(*counter, *iteration_count, *form, body)
            }
            Statement::Switch { subject, arms } => {
                self.print_line(format!("switch ({subject}) {{"));
                for (value, block) in arms {
                    self.print_braced(
                        value.map_or("default:".into(), |value| format!("case {value}:")),
                        block,
                        &[],
                    );
                }
                self.print_line("}");
            }
            Statement::Labeled(label, block) => {
                self.print_braced("", block, &[]);
                self.print_line(format!("{label}:;"));
            }
            Statement::Goto(label) => self.print_line(format!("goto {label};")),
            Statement::Break => self.print_line("break;"),
            Statement::Continue => self.print_line("continue;"),
            Statement::Return(value) => self.print_line(format!("return {value};")),
            Statement::CallHarness { harness, callee, depth } => {
                let line = match harness {
                    Harness::Attempt => format!("mix(attempt({callee}, {depth}));"),
                    Harness::Descend(frames) => {
                        format!("mix(descend({frames}, {callee}, {depth}));")
                    }
                    Harness::Relay(relay) => {
                        let name = format!("relay{}", self.relays.len());
                        self.relays.push(relay.format_definitions(&name));
                        format!("mix({name}({callee}, {depth}));")
                    }
                };
                self.print_line(line);
            }
            Statement::IncrementHidden { target, route } => {
                let HiddenAddress { exposure, encoding, frame_count } = route;
                let number = match exposure {
                    Exposure::Cast => format!("(unsigned)&{target}"),
                    Exposure::Union => format!("((union pun){{&{target}}}).number"),
                    Exposure::Function(name) => format!("expose_{name}(&{target})"),
                };
                self.print_line(format!("encode_{encoding}({number});"));
                self.print_line(format!("increment_hidden({frame_count}, decode_{encoding});"));
            }
            Statement::Throw => self.print_line("throw();"),
            Statement::Consume { entry, depth, item, body } => {
                let start = format!("{item} = next({item}_source, {depth})");
                let step = format!("{item} = next({item}_source, {item} + 1)");
                self.print_line(format!("int {item};"));
                self.print_line(format!(
                    "coroutine *{item}_source = co_create({entry}, {COROUTINE_STACK});"
                ));
                self.print_braced(
                    format!("for ({start}; !co_done({item}_source); {step})"),
                    body,
                    &[],
                );
                // A coroutine's result is delivered to its last resumer. The yield resets the last
                // resumer to the consumer, in place of the coroutine that has just finished.
                self.print_line(format!("mix({item}), co_free({item}_source), yield({item});"));
            }
            Statement::Yield(value) => self.print_line(format!("yield({value});")),
        }
    }

    fn print_loop(&mut self, i: Name, iteration_count: u8, form: LoopForm, body: &Block) {
        match form {
            LoopForm::Up => self.print_braced(
                format!("for (int {i} = 0; {i} < {iteration_count}; {i}++)"),
                body,
                &[],
            ),
            LoopForm::Down => {
                self.print_line(format!("int {i} = {iteration_count};"));
                self.print_braced(format!("while ({i}--)"), body, &[]);
            }
            LoopForm::DoWhile => {
                self.print_line(format!("int {i} = 0;"));
                self.print_braced("do", body, &[]);
                self.print_line(format!("while (++{i} != {iteration_count});"));
            }
        }
    }
}

fn get_generic_prefix(is_generic: bool) -> &'static str {
    if is_generic { "generic(T) " } else { "" }
}

fn format_declaration(ty: &Type, declarator: impl Display) -> String {
    match ty {
        Type::Scalar(scalar @ Scalar::BitField { width, .. }) => {
            format!("{scalar} {declarator} : {width}")
        }
        Type::Scalar(scalar) => format!("{scalar} {declarator}"),
        Type::Array(element, length) => {
            format_declaration(element, format!("{declarator}[{length}]"))
        }
        Type::Record(record, Some(argument)) => format!("{record}({argument}) {declarator}"),
        Type::Record(record, None) => format!("{record} {declarator}"),
    }
}

/// Returns the prototype of a function. Parameters without an entry in `names` are unnamed.
fn format_prototype(signature: &Signature, declarator: impl Display, names: &[String]) -> String {
    let parameters = signature.parameters.iter().enumerate().map(|(index, parameter)| {
        let name = names.get(index).map_or("", String::as_str);
        match parameter {
            Parameter::Function(signature) => {
                format_prototype(signature, format!("(*{name})"), &[])
            }
            Parameter::Object { mode, ty, .. } => {
                let (keyword, star) = match mode {
                    Mode::Value => ("", ""),
                    Mode::Pointer => ("", "*"),
                    Mode::Result => ("by_result ", ""),
                    Mode::ValueResult => ("by_value_result ", ""),
                    Mode::Reference => ("by_reference ", ""),
                    Mode::Name => ("by_name ", ""),
                };
                format!("{keyword}{}", format_declaration(ty, format!("{star}{name}")).trim_end())
            }
        }
    });
    format_declaration(&signature.result, format!("{declarator}({})", format_list(parameters)))
}

fn format_list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0, self.1)
    }
}

impl Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", if self.is_union { "union" } else { "struct" }, self.name)
    }
}

impl Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "",
            Self::Volatile => "volatile ",
            Self::Static => "static ",
            Self::Dynamic => "dynamic ",
        })
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "_Bool",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::Unsigned | Self::BitField { signed: false, .. } => "unsigned",
            Self::BitField { signed: true, .. } => "signed",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Generic => "T",
        })
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = self.bits;
        match self.ty {
            Scalar::Float => write!(f, "({:e}f)", self.to_f32()),
            Scalar::Double => write!(f, "({:e})", self.to_f32()),
            Scalar::Unsigned => write!(f, "{number}u"),
            Scalar::UnsignedLong => write!(f, "{number:#x}ul"),
            // The most negative number cannot be written as a negated literal.
            Scalar::Long if number < 0 => write!(f, "(~{}L)", !number),
            Scalar::Long => write!(f, "{number}L"),
            _ if i16::try_from(number) == Ok(i16::MIN) => f.write_str("(-32767 - 1)"),
            _ if number < 0 => write!(f, "({number})"),
            _ => write!(f, "{number}"),
        }
    }
}

impl Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
        })
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Variable(name) => write!(f, "{name}"),
            Self::Pointee(name) => write!(f, "(*{name})"),
            Self::Element(array, index) => write!(f, "{array}[{index}]"),
            Self::Member(record, index) => match **record {
                Self::Pointee(name) => write!(f, "{name}->m{index}"),
                _ => write!(f, "{record}.m{index}"),
            },
            Self::Unary(Unary::Negate, operand) => write!(f, "(-{operand})"),
            Self::Unary(Unary::Complement, operand) => write!(f, "(~{operand})"),
            Self::Unary(Unary::Not, operand) => write!(f, "(!{operand})"),
            Self::Binary(operator, operands) => {
                write!(f, "({} {operator} {})", operands[0], operands[1])
            }
            Self::Conditional(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
            Self::Cast(ty, operand) => write!(f, "(({ty}){operand})"),
            Self::Call(call) => write!(f, "{}({})", call.callee, format_list(&call.arguments)),
            Self::Helper(Helper::ClampFloat, operand) => write!(f, "clamp_float({operand})"),
            Self::Helper(Helper::FloatBits, operand) => write!(f, "bits({operand})"),
            Self::Helper(Helper::Variadic, operand) => {
                write!(f, "difference(3, (long){operand}, 4)")
            }
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Value(value) | Self::Lvalue(value) => write!(f, "{value}"),
            Self::Typed(ty, value) => write!(f, "({ty}){value}"),
            Self::Address(lvalue) => write!(f, "&{lvalue}"),
            Self::Function(name) => write!(f, "{name}"),
        }
    }
}

impl Display for Initializer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Single(value) => write!(f, "{value}"),
            Self::List(parts) => write!(f, "{{{}}}", format_list(parts)),
        }
    }
}
