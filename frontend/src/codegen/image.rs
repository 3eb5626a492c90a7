//! Combines the compiled functions, the data and the assembly units into one program, in the order
//! shown in [`crate::abi::layout`].
//!
//! Fragments that are unreachable from the start-up code and the user's external symbols are
//! removed.

use std::cmp::Reverse;
use std::ops::Range;

use lc3_interp::{Addr, Conditions, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::DebugInfoBuilder;
use super::function::CompiledFunction;
use super::layout::item::{Item, Label, Literal};
use super::layout::names::LabelNames;
use super::layout::{self, Layout};
use super::plan::{ProgramContext, StackCheck};
use crate::abi::layout::{RED_ZONE_WORDS, STACK_TOP};
use crate::abi::registers::TARGET_REGISTER;
use crate::abi::symbols;
use crate::asm::{Statement, StatementKind};
use crate::debug_info::DebugInfo;
use crate::diagnostic::Diagnostic;
use crate::ir::{Data, DataRun, Function, Line, Scope, Symbol};
use crate::link::LinkedProgram;

/// The size of the red zone in a program with hand-written assembly, whose stack usage is unknown.
const ASSEMBLY_RED_ZONE_WORDS: i32 = 1024;

/// A complete program, ready to be assembled.
pub struct GeneratedProgram {
    pub statements: Vec<Statement>,
    /// The symbols under their source names, which can differ from the labels in `statements`.
    pub symbols: Symbols,
    pub debug: DebugInfo,
    /// The addresses of the user's code and data, in ascending order.
    pub(super) user_ranges: Vec<Range<usize>>,
}

/// A sequence of items that is kept or removed as a unit.
struct Fragment {
    defines: Vec<Symbol>,
    items: Vec<Item>,
    /// Whether it is kept even if it is unreferenced.
    is_root: bool,
}

impl Fragment {
    fn new(symbol: Symbol, contents: impl IntoIterator<Item = Item>) -> Self {
        let items = [clear_source_line(), Item::Label(Label::Symbol(symbol))]
            .into_iter()
            .chain(contents)
            .collect();
        Self { defines: vec![symbol], items, is_root: false }
    }
}

fn clear_source_line() -> Item {
    Item::Source(Line::default(), Scope::default())
}

/// Lays out the `compiled` functions with the rest of the program. Returns an error if the result
/// does not fit in memory.
pub fn build_image(
    context: &ProgramContext,
    mut compiled: Vec<(&Function, CompiledFunction)>,
    stack_words: Option<u16>,
) -> Result<GeneratedProgram, Diagnostic> {
    let program = context.program;
    let min_red_zone = if context.hand_written_labels.is_empty() {
        RED_ZONE_WORDS
    } else {
        ASSEMBLY_RED_ZONE_WORDS + i32::from(super::assembly_guard::count_reserved_words(program))
    };
    let red_zone_words =
        compiled.iter().map(|(_, function)| function.red_zone_words).fold(min_red_zone, i32::max);
    let fragments = collect_fragments(context, &mut compiled, red_zone_words, stack_words);
    let (fragments, undefined) = retain_reachable(program, fragments);
    let layout = layout::assign_addresses(
        program,
        &fragments.iter().map(|fragment| fragment.items.as_slice()).collect::<Vec<_>>(),
    );
    check_size(program, &fragments, &layout, red_zone_words as usize)?;

    let mut defined: Vec<Symbol> =
        fragments.iter().flat_map(|fragment| fragment.defines.clone()).collect();
    defined.sort_by_key(|&symbol| (program.is_library(symbol), !program.roots.contains(&symbol)));
    let mut names = LabelNames::new(program, undefined.iter().chain(&defined).copied());
    let (mut statements, scopes) = layout::write_statements(program, &layout, &mut names);
    statements.splice(
        1..1,
        undefined
            .iter()
            .map(|&symbol| StatementKind::External(names.get_name(Label::Symbol(symbol))).into()),
    );

    let address = |symbol| layout.get_address(symbol).map(|address| Addr(address as u16));
    let mut symbols = Symbols::default();
    for symbol in defined.into_iter().filter(|&symbol| program.is_in_symbol_table(symbol)) {
        let name = &program.module[symbol].name;
        let is_identifier = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        symbols.extend(address(symbol).map(|address| {
            (
                if is_identifier { name.clone() } else { names.get_name(Label::Symbol(symbol)) },
                address,
            )
        }));
    }
    let ends = fragments
        .iter()
        .zip(&layout.ends)
        .filter_map(|(fragment, &end)| Some((*fragment.defines.first()?, Addr(end as u16))));
    let debug_builder =
        DebugInfoBuilder { program, address: &address, ends: ends.collect(), scopes: &scopes };
    let (debug, user_ranges) =
        (debug_builder.build(&compiled), find_user_ranges(program, &fragments, &layout));
    Ok(GeneratedProgram { statements, symbols, debug, user_ranges })
}

/// Returns the address range of each fragment that is not part of the runtime library.
fn find_user_ranges(
    program: &LinkedProgram,
    fragments: &[Fragment],
    layout: &Layout,
) -> Vec<Range<usize>> {
    let starts = [&[Addr::USER.index()], &layout.ends[..]].concat();
    let ranges = starts.array_windows().map(|&[start, end]| start..end);
    let is_user =
        |fragment: &Fragment| !fragment.defines.iter().any(|&symbol| program.is_library(symbol));
    fragments
        .iter()
        .zip(ranges)
        .filter(|(fragment, _)| is_user(fragment))
        .map(|(_, range)| range)
        .collect()
}

/// Returns all fragments in address order: start-up code, data, library code, the user's C, and the
/// user's assembly.
fn collect_fragments(
    context: &ProgramContext,
    compiled: &mut [(&Function, CompiledFunction)],
    red_zone_words: i32,
    stack_words: Option<u16>,
) -> Vec<Fragment> {
    let program = context.program;
    // Generated division routines are placed with the user's code, to be in range of `JSR`.
    let is_library = |function: &Function| {
        program.is_library(function.symbol) && function.line != Line::default()
    };
    compiled.sort_by_key(|(function, _)| {
        let in_library = is_library(function);
        (!in_library, if in_library { 0 } else { function.line.file }, function.line.number)
    });
    let checked =
        compiled.iter().filter(|(_, output)| output.plan.stack_check != StackCheck::Never);
    let largest_result = checked.map(|(function, _)| function.result_words).max().unwrap_or(0);
    let generated =
        |name, contents: Option<Item>| Fragment::new(program.get_runtime_symbol(name), contents);
    let word = |value| Some(Item::Words(vec![Literal::Const(value)]));

    let start_symbol = program.get_runtime_symbol(symbols::START);
    let (start_units, other_units): (Vec<usize>, Vec<usize>) = (0..program.assembly.len())
        .partition(|&unit| program.assembly[unit].defined_labels.contains(&start_symbol));
    let mut fragments: Vec<Fragment> =
        start_units.into_iter().map(|unit| build_assembly_fragment(program, unit)).collect();
    fragments.extend(build_data_fragments(context));
    fragments.push(generated(
        symbols::STACK_MARGIN,
        word(red_zone_words.try_into().unwrap_or(u16::MAX)),
    ));
    fragments.push(generated(symbols::STACK_WORDS, word(stack_words.unwrap_or(u16::MAX))));
    fragments.push(generated(symbols::RESULT_BUFFER, Some(Item::Zeros(largest_result))));
    fragments.extend(compiled.iter().filter_map(|(_, output)| build_record_fragment(output)));
    let library_count = compiled.partition_point(|(function, _)| is_library(function));
    let mut functions = compiled
        .iter_mut()
        .map(|(function, output)| build_function_fragment(program, function, output));
    let (user_units, library_units): (Vec<usize>, Vec<usize>) =
        other_units.into_iter().partition(|&unit| program.assembly[unit].is_hand_written);
    fragments.extend(functions.by_ref().take(library_count));
    fragments.extend(library_units.into_iter().map(|unit| build_assembly_fragment(program, unit)));
    fragments.extend(functions);
    fragments.extend(user_units.into_iter().map(|unit| build_assembly_fragment(program, unit)));
    fragments.push(generated(symbols::HEAP_START, None));
    fragments
}

/// Returns the fragments of the static data, starting with the small-data area in offset order.
fn build_data_fragments(context: &ProgramContext) -> Vec<Fragment> {
    let program = context.program;
    let contents = |data: &Data| -> Vec<Item> {
        let items = data.runs.iter().map(|run| match *run {
            DataRun::Words(ref words) => {
                Item::Words(words.iter().copied().map(Literal::Const).collect())
            }
            DataRun::Zeros(count) => Item::Zeros(count),
            DataRun::Address(symbol, offset) => {
                Item::Words(vec![Literal::Address(Label::Symbol(symbol), offset)])
            }
        });
        items.collect()
    };
    let mut objects: Vec<_> = program
        .module
        .data
        .iter()
        .map(|data| (context.small_data.get_symbol_offset(data.symbol), data))
        .collect();
    objects.sort_by_key(|&(offset, data)| (offset.is_none(), offset, data.word_count() != 0));
    let mut fragments: Vec<Fragment> = objects
        .iter()
        .map(|&(offset, data)| Fragment {
            is_root: offset.is_some(),
            ..Fragment::new(data.symbol, contents(data))
        })
        .collect();
    let below_r4_count =
        objects.partition_point(|&(offset, _)| offset.is_some_and(|offset| offset < 0));
    fragments
        .insert(below_r4_count, Fragment::new(program.get_runtime_symbol(symbols::GLOBALS), None));
    fragments
}

/// Returns the fragment of a function's static activation record, if it has one.
fn build_record_fragment(compiled: &CompiledFunction) -> Option<Fragment> {
    let zeros = |words: i32| Item::Zeros(words.try_into().unwrap_or(u16::MAX));
    let mut fragment =
        Fragment::new(compiled.plan.static_record?, [zeros(compiled.plan.linkage.caller_words)]);
    fragment.items.insert(1, zeros(compiled.frame.words_below_base));
    Some(fragment)
}

/// Returns the fragment of `function`, preceded by a pointer to its static record if it has one.
fn build_function_fragment(
    program: &LinkedProgram,
    function: &Function,
    compiled: &mut CompiledFunction,
) -> Fragment {
    let mut fragment = Fragment::new(function.symbol, std::mem::take(&mut compiled.items));
    let pointer = compiled
        .plan
        .static_record
        .map(|record| Item::Words(vec![Literal::Address(Label::Symbol(record), 0)]));
    let header = format!(
        "{}, under the {} convention",
        program.module[function.symbol].name, compiled.plan.convention
    );
    fragment.items.splice(
        1..1,
        [Item::Comment(String::new()), Item::Comment(header)].into_iter().chain(pointer),
    );
    fragment
}

/// Returns the fragment of assembly unit `index`, followed by its veneers.
fn build_assembly_fragment(program: &LinkedProgram, index: usize) -> Fragment {
    let unit = &program.assembly[index];
    let mut items = vec![clear_source_line(), Item::Comment(String::new()), Item::Assembly(index)];
    let scratch =
        (!program.convention.callee_saved().contains(TARGET_REGISTER)).then_some(TARGET_REGISTER);
    for &(veneer, target) in &unit.veneers {
        let target = Label::Symbol(target);
        items.extend([
            Item::Label(Label::Symbol(veneer)),
            Item::Branch { signs: Conditions::NZP, target, scratch_register: scratch },
        ]);
    }
    Fragment { defines: unit.defined_labels.clone(), items, is_root: unit.is_hand_written }
}

/// Returns the reachable fragments, and the undefined symbols that they reference.
fn retain_reachable(
    program: &LinkedProgram,
    fragments: Vec<Fragment>,
) -> (Vec<Fragment>, Vec<Symbol>) {
    let defining_fragments = fragments
        .iter()
        .enumerate()
        .flat_map(|(index, fragment)| fragment.defines.iter().map(move |&symbol| (symbol, index)));
    let defining_fragments: FxHashMap<Symbol, usize> = defining_fragments.collect();
    let roots =
        fragments.iter().filter(|fragment| fragment.is_root).flat_map(|fragment| &fragment.defines);
    let mut worklist: Vec<Symbol> = roots.chain(&program.roots).copied().collect();
    let (mut reachable, mut undefined) = (FxHashSet::default(), Vec::new());
    while let Some(symbol) = worklist.pop() {
        match defining_fragments.get(&symbol) {
            None => undefined.push(symbol),
            Some(&index) if reachable.insert(index) => {
                for item in &fragments[index].items {
                    item.visit_symbols(|symbol| worklist.push(symbol));
                    if let Item::Assembly(unit) = *item {
                        worklist.extend(program.assembly[unit].imports());
                    }
                }
            }
            Some(_) => {}
        }
    }
    undefined.sort();
    undefined.dedup();
    let reachable =
        fragments.into_iter().enumerate().filter(|(index, _)| reachable.contains(index));
    (reachable.map(|(_, fragment)| fragment).collect(), undefined)
}

/// Returns an error that names the largest fragments if the program leaves no space for a stack.
fn check_size(
    program: &LinkedProgram,
    fragments: &[Fragment],
    layout: &Layout,
    red_zone_words: usize,
) -> Result<(), Diagnostic> {
    let start = Addr::USER.index();
    let (used, capacity) = (
        layout.ends.last().map_or(0, |end| end - start),
        (STACK_TOP.index() - start).saturating_sub(2 * red_zone_words),
    );
    if used <= capacity {
        return Ok(());
    }
    let starts = std::iter::once(start).chain(layout.ends.iter().copied());
    let sizes = layout.ends.iter().zip(starts).map(|(end, start)| end - start);
    let mut parts: Vec<_> = fragments
        .iter()
        .zip(sizes)
        .filter_map(|(fragment, words)| Some((words, &program.module[*fragment.defines.first()?])))
        .collect();
    parts.sort_by_key(|&(words, _)| Reverse(words));
    let largest: Vec<String> = parts
        .iter()
        .take(3)
        .map(|(words, info)| format!("`{}` ({words} words)", info.name))
        .collect();
    let message = format!(
        "the program is too large for memory: it takes {used} words, and there is room for {capacity}"
    );
    Err(Diagnostic::error(program.get_span(parts[0].1.line), message)
        .note(format!("the largest parts are {}", largest.join(", "))))
}
