//! Options that several subcommands share, and their conversion to the library's types.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lc3jit::{
    Assignment, Blocks, BuildOptions, COptions, CompilerOptions, Config, Convention, Dynamic,
    Edition, InitialState, Machine, Mode, Nonlocal, Options, Pass, Passes, Program, Setup,
    Simulator, StateError,
};

use crate::error::{CliError, print_diagnostics};
use crate::gcc_flags::{GccFlags, OPTIMIZATION_LEVELS};
use crate::macro_options::MacroArgs;

// The files of a program, its build options and the machine's initial state.
#[derive(Clone, clap::Args)]
pub struct ProgramArgs {
    /// C (.c), assembly (.asm), objects (.o) or images (.obj, .bin, .hex); execution starts in the first
    #[arg(value_name = "FILE", required = true, help_heading = None::<&str>)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub machine: MachineArgs,
    #[command(flatten)]
    pub build: BuildArgs,
}

impl ProgramArgs {
    /// Builds the program and prints its warnings. Without `-O`, C is optimized if
    /// `optimizes_by_default` is true.
    pub fn load_program(&self, optimizes_by_default: bool) -> Result<Program, CliError> {
        let mut options = self.build.to_build_options();
        options.compiler.optimise = self.build.optimize.unwrap_or(optimizes_by_default);
        self.build.load_program(&self.files, &options)
    }

    /// Creates a simulator for `program` in the initial state that the options describe.
    pub fn create_simulator(
        &self,
        program: Program,
        options: Options,
    ) -> Result<Simulator, CliError> {
        Ok(Simulator::from_state(program, self.to_initial_state(), options)?)
    }

    pub fn to_initial_state(&self) -> InitialState {
        self.machine.to_initial_state(self.build.dialect.edition)
    }
}

/// Builds `files` into one program and prints its warnings.
pub fn load_program(files: &[PathBuf], options: &BuildOptions) -> Result<Program, CliError> {
    let program = Program::load(files, options)?;
    print_diagnostics(&program.warnings, &program.sources);
    Ok(program)
}

// Options for reading assembly and images.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct DialectArgs {
    /// The edition of the textbook whose rules apply
    #[arg(long, default_value = "3", value_parser = create_choice_parser([("2", Edition::Second), ("3", Edition::Third)]))]
    pub edition: Edition,
    /// Read binary images in complx's format, which cannot be detected from their contents
    #[arg(long)]
    complx: bool,
}

impl DialectArgs {
    pub fn to_build_options(&self) -> BuildOptions {
        let compiler = CompilerOptions { edition: self.edition, ..CompilerOptions::default() };
        BuildOptions { compiler, complx: self.complx }
    }
}

// Options for building C, assembly and images.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "C compiler")]
pub struct BuildArgs {
    /// 0 generates the textbook's stack frames; any other level optimizes
    #[arg(
        short = 'O',
        value_name = "LEVEL",
        overrides_with = "optimize",
        hide_possible_values = true
    )]
    #[arg(value_parser = create_choice_parser(OPTIMIZATION_LEVELS))]
    pub optimize: Option<bool>,
    /// Search this directory for headers
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    #[command(flatten)]
    macros: MacroArgs,
    /// The calling convention [default: that of the objects, else textbook]
    #[arg(long, value_parser = create_choice_parser(Convention::ALL.map(|convention| (convention.name(), convention))))]
    pub convention: Option<Convention>,
    /// How a nested function accesses variables of enclosing functions
    #[arg(long, default_value = "chain", value_parser = create_choice_parser(Nonlocal::ALL.map(|scheme| (scheme.name(), scheme))))]
    nonlocal: Nonlocal,
    /// Whether a block with declarations shares its function's activation record or has its own
    #[arg(long, default_value = "shared", value_parser = create_choice_parser(Blocks::ALL.map(|scheme| (scheme.name(), scheme))))]
    blocks: Blocks,
    /// How the current binding of a dynamic variable is found
    #[arg(long, default_value = "shallow", value_parser = create_choice_parser(Dynamic::ALL.map(|scheme| (scheme.name(), scheme))))]
    dynamic: Dynamic,
    /// Page the stack out when it has this many words, not when memory is full
    #[arg(long, value_name = "N")]
    stack_words: Option<u16>,
    /// Abort the program when signed arithmetic overflows
    #[arg(long)]
    check_overflow: bool,
    #[command(flatten)]
    pub dialect: DialectArgs,
    #[command(flatten)]
    pub gcc_flags: GccFlags,
}

impl BuildArgs {
    /// Like [`load_program`], but applies `-w` and `-Werror` to the warnings.
    pub fn load_program(
        &self,
        files: &[PathBuf],
        options: &BuildOptions,
    ) -> Result<Program, CliError> {
        let mut program = Program::load(files, options)?;
        self.gcc_flags.check_warnings(&mut program.warnings, &program.sources)?;
        Ok(program)
    }

    pub fn to_build_options(&self) -> BuildOptions {
        let BuildArgs { include_dirs, macros: MacroArgs(defines), nonlocal, dynamic, .. } =
            self.clone();
        let mut c = COptions { include_dirs, defines, nonlocal, dynamic };
        c.set_blocks(self.blocks);
        if self.check_overflow {
            c.enable_overflow_checks();
        }
        let compiler = CompilerOptions {
            c,
            convention: self.convention,
            optimise: self.optimize.unwrap_or(true),
            stack_words: self.stack_words,
            edition: self.dialect.edition,
        };
        BuildOptions { compiler, ..self.dialect.to_build_options() }
    }
}

// The machine's configuration and initial state.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineArgs {
    /// Start at this address or label
    #[arg(long, value_name = "ADDRESS")]
    pc: Option<String>,
    /// Set a register, or consecutive words at an address or label: R0=5, x3100=-1, DATA=1,2,3
    #[arg(long, value_name = "TARGET=VALUE")]
    set: Vec<Assignment>,
    /// Fill the registers and unloaded memory with random words
    #[arg(long, value_name = "SEED")]
    randomize: Option<u64>,
    /// Deny user mode access to system space and the device registers
    #[arg(long)]
    protect: bool,
    /// The maximum size of the paged-out stack, in bytes or with K, M or G [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    stack_memory: Option<u64>,
}

impl MachineArgs {
    /// Returns a machine of `edition` in the configured initial state, with `program` loaded.
    pub fn boot_machine(&self, program: &Program, edition: Edition) -> Result<Machine, CliError> {
        Ok(self.to_initial_state(edition).boot(program)?)
    }

    fn to_initial_state(&self, edition: Edition) -> InitialState {
        let stack_memory = self.stack_memory.unwrap_or(Config::default().stack_memory);
        let config = Config { edition, protect: self.protect, stack_memory };
        let state = InitialState::from(Setup { config, randomize: self.randomize, entry: None });
        let state = self.pc.iter().fold(state, InitialState::with_entry);
        self.set.iter().cloned().fold(state, InitialState::with_assignment)
    }
}

impl From<StateError> for CliError {
    fn from(error: StateError) -> Self {
        let option = if matches!(error, StateError::UnknownEntry(_)) { "--pc" } else { "--set" };
        CliError::usage(format!("{option}: {error}"))
    }
}

// Engine options. They do not change the program's behavior.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// Compile hot code, only interpret, or compile all code before it first runs
    #[arg(long, default_value = "auto", value_parser = create_choice_parser([("auto", Mode::Auto), ("interp", Mode::Interp), ("jit", Mode::Jit)]))]
    engine: Mode,
    /// Disable these optimization passes of the translator
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = create_pass_parser())]
    disable: Vec<Passes>,
}

impl EngineArgs {
    pub fn to_engine_options(&self) -> Options {
        let disabled = self.disable.iter().flat_map(|passes| passes.iter());
        Options {
            mode: self.engine,
            passes: disabled.fold(Passes::ALL, Passes::without),
            ..Default::default()
        }
    }
}

/// Returns a parser that maps the names in `choices` to their values. `--help` and the completions
/// list the names.
pub fn create_choice_parser<T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(move |argument| {
        let selected = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&argument));
        selected.expect("clap has checked the name").1.clone()
    })
}

fn create_pass_parser() -> impl TypedValueParser<Value = Passes> {
    let single_passes = Pass::ALL.map(|pass| (pass.name(), Passes::NONE.with(pass)));
    create_choice_parser(single_passes.into_iter().chain([("all", Passes::ALL)]))
}

/// Parses `text` as a byte count with an optional binary unit.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes =
        digits.parse().ok().zip(scale).and_then(|(count, scale)| u64::checked_mul(count, scale));
    bytes.ok_or("expected a size such as 65536, 512K, 64M or 1G")
}
