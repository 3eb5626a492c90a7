//! Checks declarations and calls against their definitions.

use rustc_hash::FxHashMap;

use super::{LinkedProgram, compatibility};
use crate::abi::symbols;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Line, Op, Operand, Symbol, SymbolInfo, Value};

/// One module's declaration of a symbol that it does not define.
pub struct Declaration {
    pub symbol: Symbol,
    pub info: SymbolInfo,
    /// The argument sizes and source line of each call to the symbol in that module.
    pub calls: Vec<(Vec<u16>, Line)>,
    /// Whether this is a tentative definition that another definition superseded.
    pub is_tentative: bool,
}

impl Declaration {
    pub fn is_dynamic(&self) -> bool {
        self.info.variable.as_ref().is_some_and(|variable| variable.dynamic.is_some())
    }
}

/// Checks that all modules use the same binding scheme for each dynamic variable. This runs before
/// the check for undefined symbols, which would only report a missing cell.
pub fn check_dynamic_schemes(
    program: &LinkedProgram,
    declarations: &[Declaration],
    diagnostics: &mut Diagnostics,
) {
    for Declaration { symbol, info, .. } in declarations {
        let (name, definition) = (&info.name, &program.module[*symbol]);
        let (Some(declared), Some(defined)) = (&info.variable, &definition.variable) else {
            continue;
        };
        let (message, help) = match (&declared.dynamic, &defined.dynamic) {
            (declared_scheme, defined_scheme) if declared_scheme == defined_scheme => continue,
            (Some(declared_scheme), Some(defined_scheme)) => (
                format!(
                    "`{name}` is compiled with `--dynamic {declared_scheme}` here, but is defined with `--dynamic {defined_scheme}`"
                ),
                "the schemes differ; compile both files with the same `--dynamic`",
            ),
            _ => (
                format_mismatch(name, &declared.text, &defined.text),
                "either every declaration of a variable says `dynamic`, or none does",
            ),
        };
        diagnostics.push(create_mismatch_error(definition, program, info.line, message).help(help));
    }
}

/// Reports each of `declarations` whose type or calls do not match the definition.
pub fn check_declarations(
    program: &LinkedProgram,
    declarations: &[Declaration],
    diagnostics: &mut Diagnostics,
) {
    let functions: FxHashMap<Symbol, _> =
        program.module.functions.iter().map(|f| (f.symbol, f)).collect();
    let data: FxHashMap<Symbol, _> =
        program.module.data.iter().map(|data| (data.symbol, data)).collect();
    for Declaration { symbol, info, calls, is_tentative: tentative } in declarations {
        let (name, definition) = (&info.name, &program.module[*symbol]);
        let (line, message) = match (&info.signature, functions.get(symbol), &definition.signature)
        {
            (Some(_), None, _) if data.contains_key(symbol) => (
                info.line,
                format!("`{name}` is declared as a function, but is defined as a variable"),
            ),
            // The front end refers to some runtime functions without declaring their types.
            (None, Some(_), _) if !symbols::is_reserved(name) => (
                info.line,
                format!("`{name}` is declared as a variable, but is defined as a function"),
            ),
            (Some(declared), Some(function), Some(defined)) => {
                let params = function.param_words();
                let matches_params = |args: &[u16]| {
                    args == params || (function.variadic && args.starts_with(&params))
                };
                if !compatibility::are_signatures_compatible(declared, defined) {
                    (info.line, format_mismatch(name, &declared.text, &defined.text))
                } else if let Some((_, line)) = calls.iter().find(|(args, _)| !matches_params(args))
                {
                    (
                        *line,
                        format!(
                            "the arguments of this call do not match the definition `{}`",
                            defined.text
                        ),
                    )
                } else {
                    continue;
                }
            }
            _ if let (Some(declared), Some(defined)) = (&info.variable, &definition.variable)
                && !compatibility::are_types_compatible(
                    &program.module.types,
                    declared.ty,
                    defined.ty,
                    *tentative,
                ) =>
            {
                (info.line, format_mismatch(name, &declared.text, &defined.text))
            }
            _ => continue,
        };
        diagnostics.push(create_mismatch_error(definition, program, line, message));
    }
}

fn format_mismatch(name: &str, declared: &str, defined: &str) -> String {
    format!("`{name}` is declared as `{declared}`, but is defined as `{defined}`")
}

/// Returns an error at `line`, with a secondary label at `definition`.
fn create_mismatch_error(
    definition: &SymbolInfo,
    program: &LinkedProgram,
    line: Line,
    message: String,
) -> Diagnostic {
    add_secondary_label(
        Diagnostic::error(program.get_span(line), message),
        program,
        definition.line,
        "defined here",
    )
}

/// Adds a secondary label with `text` to `error`, if `line` is in a source file.
pub fn add_secondary_label(
    error: Diagnostic,
    program: &LinkedProgram,
    line: Line,
    text: &str,
) -> Diagnostic {
    match program.get_span(line) {
        Some(span) => error.secondary(span, text),
        None => error,
    }
}

/// Adjusts the number and sizes of the arguments of each direct call to match the callee's
/// parameters.
///
/// Within one file, a call without a prototype can pass mismatched arguments, which is harmless on
/// most machines. Under some conventions here it would shift every argument.
pub fn adjust_call_arguments(program: &mut LinkedProgram) {
    let functions = program.module.functions.iter().filter(|function| !function.variadic);
    let params: FxHashMap<Symbol, Vec<u16>> =
        functions.map(|f| (f.symbol, f.param_words())).collect();
    let blocks = program.module.functions.iter_mut().flat_map(|function| &mut function.blocks);
    for inst in blocks.flat_map(|block| &mut block.insts) {
        let Op::Call(call) = &mut inst.op else { continue };
        let Some((callee, params)) =
            call.direct_callee().and_then(|callee| params.get_key_value(&callee))
        else {
            continue;
        };
        call.args.resize(params.len(), Value::ZERO.into());
        for (arg, &words) in
            call.args.iter_mut().zip(params).filter(|(arg, words)| arg.word_count() != **words)
        {
            let first = if let Operand::Word(first) | Operand::Pair(first, _) = *arg {
                first
            } else {
                Value::ZERO
            };
            *arg = match words {
                1 => Operand::Word(first),
                2 => Operand::Pair(first, Value::ZERO),
                _ => Operand::Block { address: Value::Symbol(*callee, 0), words },
            };
        }
    }
}
