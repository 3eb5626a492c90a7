//! The compiler driver, which builds a program from C, objects and assembly.
//!
//! ```text
//! C --c--> IR --link--> linked program --opt--> --codegen--> statements --asm--> image
//!   objects ----^  ^---- assembly
//! ```
//!
//! `run_stages` lists the stages in order.

mod input;

use lc3_interp::{Addr, Edition};

pub use crate::object::{Object, ObjectError};
pub use input::Input;

use crate::abi::{Convention, symbols};
use crate::asm::{self, Assembly, Statement};
use crate::codegen::{self, CodegenError, DivisionRoutines, GeneratedProgram};
use crate::debug_info::DebugInfo;
use crate::diagnostic::Diagnostics;
use crate::link::{self, Linker};
use crate::source::{FileId, SourceMap};
use crate::{c, ir, opt};
use input::{choose_convention, read_inputs};

/// Options for compiling and linking.
#[derive(Clone, Debug)]
pub struct Options {
    /// Options for the C front end. They apply to the user's files only.
    pub c: c::Options,
    /// The calling convention. The default is that of the objects, or else `textbook`.
    pub convention: Option<Convention>,
    /// Whether to optimise the user's C. The library is always optimised.
    pub optimise: bool,
    /// The stack size, in words, at which paging starts. The default is all free memory.
    pub stack_words: Option<u16>,
    /// The textbook edition whose assembly syntax hand-written files use.
    pub edition: Edition,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            c: c::Options::default(),
            convention: None,
            optimise: true,
            stack_words: None,
            edition: Edition::default(),
        }
    }
}

/// A compiled, linked and assembled program.
#[derive(Clone, Debug)]
pub struct BuildOutput {
    /// The image, symbols and line table.
    pub assembly: Assembly,
    /// The debug information.
    pub debug: DebugInfo,
}

/// Compiles the C source `file` to an object. Returns `None` if it has errors.
pub fn compile_object(
    file: FileId,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Object> {
    let mut module = c::compile(sources, file, &options.c, diagnostics)?;
    module.functions.iter_mut().for_each(|function| function.optimize &= options.optimise);
    Some(Object { convention: options.convention.unwrap_or_default(), module })
}

/// Compiles, links and assembles `inputs`. Returns `None` if they have errors.
pub fn build_program(
    inputs: Vec<Input>,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<BuildOutput> {
    let (generated, system) = run_stages(inputs, options, false, sources, diagnostics)?;
    let GeneratedProgram { statements, mut symbols, debug, .. } = generated;
    let units: Vec<&[Statement]> =
        [&statements].into_iter().chain(&system).map(Vec::as_slice).collect();
    let assembly = asm::assemble(&units, diagnostics)?;
    symbols.extend(assembly.symbols.iter().filter(|&(_, address)| address < Addr::USER));
    Some(BuildOutput { assembly: Assembly { symbols, ..assembly }, debug })
}

/// Compiles and links `inputs`, and returns the assembly text. `main` is optional, and undefined
/// symbols are declared `.EXTERNAL`.
pub fn build_listing(
    inputs: Vec<Input>,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let (generated, _) = run_stages(inputs, options, true, sources, diagnostics)?;
    Some(asm::format_listing(&generated.statements))
}

/// Like [`build_listing`], but omits the runtime library, so the text cannot be assembled.
pub fn build_user_listing(
    inputs: Vec<Input>,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let (generated, _) = run_stages(inputs, options, true, sources, diagnostics)?;
    Some(asm::format_listing(&generated.into_user_statements()))
}

/// Builds a program from the C source `text`. On failure, returns the rendered diagnostics.
///
/// ```
/// use lc3_frontend::build::{Options, build_text};
/// use lc3_interp::{BufferConsole, Config, Machine, Stop};
///
/// let built = build_text("int main(void) { return 6 * 7; }", &Options::default())?;
/// let mut machine = Machine::boot(Config::default(), &built.assembly.image);
/// assert_eq!(machine.run(&mut BufferConsole::new(""), 1000), Stop::Halt { status: 42 });
/// # Ok::<(), String>(())
/// ```
pub fn build_text(text: &str, options: &Options) -> Result<BuildOutput, String> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let inputs = vec![Input::C(sources.add("program.c", text))];
    build_program(inputs, options, &mut sources, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(&sources, false))
}

/// Runs every stage up to the assembler. Returns the generated program, and the assembly files in
/// system space that are loaded with it.
fn run_stages(
    inputs: Vec<Input>,
    options: &Options,
    allow_undefined: bool,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<(GeneratedProgram, Vec<Vec<Statement>>)> {
    let convention = choose_convention(&inputs, options, diagnostics);
    let units = read_inputs(inputs, options, sources, diagnostics)?;
    let mut linker = Linker::new(convention, allow_undefined, compile_member, sources, diagnostics);
    linker.link_inputs(units.modules, units.assembly)?;
    linker.report_errors(codegen::check_static_records(&linker.program))?;
    codegen::capture_exposed_objects(&mut linker.program);
    opt::optimize_module(&mut linker.program.module);
    link::add_entry_thunks(&mut linker.program);
    codegen::guard_assembly_calls(&mut linker.program);
    let generated = generate_code(&mut linker, options.stack_words)?;
    Some((generated, units.system_assembly))
}

/// Compiles a C file of the runtime library. The user's options do not apply to it.
fn compile_member(
    sources: &mut SourceMap,
    file: FileId,
    diagnostics: &mut Diagnostics,
) -> Option<ir::Module> {
    c::compile(sources, file, &c::Options::default(), diagnostics)
}

/// Legalizes the linked program and generates its code. The pager is linked only if a function has
/// a stack check, which for a non-recursive program is not known until code has been generated.
fn generate_code(linker: &mut Linker, stack_words: Option<u16>) -> Option<GeneratedProgram> {
    if linker.program.has_recursion() {
        linker.require_symbol(symbols::STACK_FULL);
    }
    let (mut legalized_count, mut division_routines) = (0, DivisionRoutines::default());
    loop {
        legalized_count = legalize_functions(linker, legalized_count, &mut division_routines)?;
        match codegen::generate_program(&linker.program, stack_words) {
            Ok(generated) => return Some(generated),
            Err(CodegenError::PagerNotLinked) => linker.require_symbol(symbols::STACK_FULL),
            Err(CodegenError::ProgramTooLarge(error)) => linker.report_errors([error])?,
        }
    }
}

/// Expands the functions from index `first` onward into operations that the LC-3 supports. The
/// runtime functions that the expansion calls are linked, optimised and expanded in turn. Returns
/// the final number of functions.
fn legalize_functions(
    linker: &mut Linker,
    mut first: usize,
    division_routines: &mut DivisionRoutines,
) -> Option<usize> {
    loop {
        let optimized_count = linker.program.module.functions.len();
        linker.resolve_references()?;
        let program = &mut linker.program;
        optimize_functions(&mut program.module, optimized_count);
        if first == program.module.functions.len() {
            return Some(first);
        }
        codegen::expand_functions(program, first, division_routines);
        codegen::allocate_static_records(program, first);
        first = program.module.functions.len();
    }
}

/// Optimises the functions of `module` from index `first` onward.
fn optimize_functions(module: &mut ir::Module, first: usize) {
    let earlier: Vec<_> = module.functions.drain(..first).collect();
    opt::optimize_module(module);
    module.functions.splice(..0, earlier);
}
