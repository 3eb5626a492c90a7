//! Prints the IR as text, for debugging and tests.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Call, Callee, Cfg, Comparison, DataRun, Edge, Function, Module, Op, Operand, Symbol,
    Terminator, Value,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer(self);
        for data in &self.data {
            let runs = format_list(&data.runs, |run| match run {
                DataRun::Words(words) => format_list(words, u16::to_string),
                DataRun::Zeros(count) => format!("{count} zeros"),
                DataRun::Address(symbol, offset) => {
                    printer.format_value(Value::Symbol(*symbol, *offset))
                }
            });
            let kind = if data.constant { "const" } else { "data" };
            writeln!(f, "{kind} {} = {runs}", printer.format_symbol(data.symbol))?;
        }
        self.functions.iter().try_for_each(|function| printer.write_function(function, f))
    }
}

fn format_list<T>(items: &[T], format_item: impl Fn(&T) -> String) -> String {
    items.iter().map(format_item).collect::<Vec<_>>().join(", ")
}

fn format_variant(name: impl fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

/// Formats the parts of a module, using its symbol names.
struct Printer<'a>(&'a Module);

impl Printer<'_> {
    fn write_function(&self, function: &Function, f: &mut Formatter<'_>) -> fmt::Result {
        let params = format_list(&function.params, |slot| {
            format!("{slot}[{}]", function.slots[slot.index()].words)
        });
        let (name, ellipsis) =
            (self.format_symbol(function.symbol), if function.variadic { ", ..." } else { "" });
        writeln!(f, "function {name}({params}{ellipsis}) -> {}", function.result_words)?;
        for id in Cfg::new(function).order {
            let block = &function[id];
            match block.params.as_slice() {
                [] => writeln!(f, "{id}:")?,
                params => writeln!(f, "{id}({}):", format_list(params, ToString::to_string))?,
            }
            for inst in &block.insts {
                let mut results = Vec::new();
                inst.op.visit_results(|&temp| results.push(temp));
                let equals = if results.is_empty() { "" } else { " = " };
                let results = format_list(&results, ToString::to_string);
                writeln!(f, "    {results}{equals}{}", self.format_op(&inst.op))?;
            }
            writeln!(f, "    {}", self.format_terminator(&block.terminator))?;
        }
        Ok(())
    }

    fn format_op(&self, op: &Op) -> String {
        let with_access = |name, access| match access {
            Access::Plain => String::from(name),
            _ => format!("{name}.{}", format_variant(access)),
        };
        let name = match op {
            Op::Call(call) => return self.format_call(call),
            Op::Compare { test, .. } => return self.format_comparison(test),
            Op::Param { index, word, .. } => format!("param {index}.{word}"),
            Op::Unary { op, .. } => format_variant(op),
            Op::Binary { op, .. } => format_variant(op),
            Op::Load { access, .. } => with_access("load", *access),
            Op::Store { access, .. } => with_access("store", *access),
            Op::Copy { words, .. } => format!("copy[{words}]"),
            Op::Clear { words, .. } => format!("clear[{words}]"),
            Op::Trap { vector, .. } => format!("trap x{vector:02X}"),
            Op::VarArgs { .. } => "varargs".into(),
            Op::Allocate { .. } => "allocate".into(),
            Op::Mark { .. } => "mark".into(),
            Op::Release { .. } => "release".into(),
        };
        let mut values = Vec::new();
        op.visit_values(|&value| values.push(value));
        format!("{name} {}", self.format_values(&values)).trim_end().into()
    }

    fn format_call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Address(address) => self.format_value(address),
            Callee::Helper(helper) => format!("helper.{}", format_variant(helper)),
        };
        let mut text =
            format!("call {callee}({})", format_list(&call.args, |&arg| self.format_operand(arg)));
        if let Some(block @ Operand::Block { .. }) = call.result.as_operand() {
            text += &format!(" into {}", self.format_operand(block));
        }
        if !call.borrowed_addresses.is_empty() {
            text += &format!(" borrowing {}", self.format_values(&call.borrowed_addresses));
        }
        text
    }

    fn format_terminator(&self, end: &Terminator) -> String {
        match end {
            Terminator::Jump(edge) => format!("jump {}", self.format_edge(edge)),
            Terminator::Branch { test, then_edge, else_edge } => {
                let (then_edge, else_edge) =
                    (self.format_edge(then_edge), self.format_edge(else_edge));
                format!("if {} then {then_edge} else {else_edge}", self.format_comparison(test))
            }
            Terminator::Switch { value, cases, default } => {
                let cases =
                    format_list(cases, |(key, edge)| format!("{key}: {}", self.format_edge(edge)));
                format!(
                    "switch {} [{cases}] else {}",
                    self.format_value(*value),
                    self.format_edge(default)
                )
            }
            Terminator::Return(Some(result)) => format!("return {}", self.format_operand(*result)),
            Terminator::Return(None) => "return".into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn format_comparison(&self, test: &Comparison) -> String {
        format!("{} {}", format_variant(test.cond), self.format_values(&[test.lhs, test.rhs]))
    }

    fn format_edge(&self, edge: &Edge) -> String {
        match edge.args.as_slice() {
            [] => edge.target.to_string(),
            args => format!("{}({})", edge.target, self.format_values(args)),
        }
    }

    fn format_operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Word(value) => self.format_value(value),
            Operand::Pair(low, high) => {
                format!("{}:{}", self.format_value(low), self.format_value(high))
            }
            Operand::Block { address, words } => format!("{}[{words}]", self.format_value(address)),
        }
    }

    fn format_values(&self, values: &[Value]) -> String {
        format_list(values, |&value| self.format_value(value))
    }

    fn format_value(&self, value: Value) -> String {
        let (base, offset) = match value {
            Value::Temp(temp) => return temp.to_string(),
            Value::Const(word) => return word.cast_signed().to_string(),
            Value::Symbol(symbol, offset) => (self.format_symbol(symbol), offset),
            Value::Slot(slot, offset) => (slot.to_string(), offset),
        };
        if offset == 0 { base } else { format!("{base}{:+}", offset.cast_signed()) }
    }

    fn format_symbol(&self, symbol: Symbol) -> String {
        format!("@{}", self.0[symbol].name)
    }
}
