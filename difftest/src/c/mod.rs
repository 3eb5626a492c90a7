//! Generates random C programs together with their expected output, to test the compiler.
//!
//! [`generator`] builds a syntax [`tree`], [`evaluate`] computes the checksum that the program must
//! print, and [`print`](mod@print) converts the tree to source. [`reduce`] shrinks a failing tree.
//! [`probe`] adds the expected values of the variables at breakpoints, to test the debugger.

mod evaluate;
mod generator;
mod options;
mod print;
mod probe;
mod reduce;
mod relay;
mod tree;
mod types;
mod value;

use std::fmt;

use lc3_frontend::abi::Convention;
use lc3_frontend::build::build_text;
use lc3_interp::{Image, Stop};

use self::generator::Features;
use self::options::CompilerOptions;
pub use self::probe::{DebuggerCase, Probe};
use self::tree::Unit;
use crate::Failure;
use crate::generate::Rng;

/// The directive prefixes of a saved program. The command-line test suite uses the same format.
const OPTIONS: &str = "// given options:";
const OUTPUT: &str = "// expect output:";

/// A C program, its compiler options and its expected output.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Source {
    text: String,
    options: CompilerOptions,
    expected: String,
    /// The syntax tree of `text`, or `None` if `text` was read from a file.
    tree: Option<Unit>,
}

pub(crate) fn generate_source(rng: &mut Rng) -> Source {
    let options = CompilerOptions::choose(rng);
    generate_with_options(rng, options)
}

/// Returns a random program that can be built with `options`.
fn generate_with_options(rng: &mut Rng, options: CompilerOptions) -> Source {
    let has_stack = options.convention != Convention::Static;
    let hidden_addresses = rng.random_chance(85) && has_stack && options.stack_words.is_some();
    let attempts = std::iter::repeat_with(|| {
        let features = Features {
            longs: rng.random_chance(45),
            floats: rng.random_chance(20),
            records: rng.random_chance(50),
            jumps: rng.random_chance(20),
            modes: rng.random_chance(35),
            dynamic: rng.random_chance(30),
            generics: rng.random_chance(30),
            recursion: rng.random_chance(60) && has_stack,
            variable_length_arrays: rng.random_chance(20) && has_stack,
            nested: rng.random_chance(35) && has_stack,
            by_name: rng.random_chance(30) && has_stack,
            coroutines: rng.random_chance(25) && has_stack,
            hidden_addresses,
        };
        Source::from_tree(generator::generate_unit(rng, features), options)
    });
    attempts.flatten().next().expect("the attempts are endless, and most succeed")
}

impl Source {
    fn from_tree(tree: Unit, options: CompilerOptions) -> Option<Self> {
        let expected = evaluate::compute_output(&tree, options.convention != Convention::Static)?;
        Some(Self { text: print::print_unit(&tree).text, options, expected, tree: Some(tree) })
    }

    /// Parses the next `line` of a saved program. Returns `None` if it is a malformed directive.
    pub(crate) fn parse_line(&mut self, line: &str) -> Option<()> {
        if let Some(options) = line.strip_prefix(OPTIONS) {
            self.options = CompilerOptions::parse(options)?;
        } else if let Some(quoted) = line.strip_prefix(OUTPUT) {
            self.expected += &quoted.trim().strip_circumfix('"', '"')?.replace("\\n", "\n");
        } else {
            self.text.extend([line, "\n"]);
        }
        Some(())
    }

    /// Returns the program after edit number `index`: `None` if there is no such edit, and
    /// `Some(None)` if the evaluator rejects the result.
    pub(crate) fn reduce(&self, index: usize) -> Option<Option<Self>> {
        let simplifications = self.options.list_simplifications();
        let Some(index) = index.checked_sub(simplifications.len()) else {
            return Some(Some(Self { options: simplifications[index], ..self.clone() }));
        };
        Some(Self::from_tree(reduce::apply_edit(self.tree.as_ref()?, index)?, self.options))
    }

    pub(crate) fn compile(&self) -> Result<Image, String> {
        build_text(&self.text, &self.options.to_build_options()).map(|built| built.assembly.image)
    }

    pub(crate) fn check_result(&self, stop: Stop, output: &[u8]) -> Option<Failure> {
        let is_correct = stop == Stop::Halt { status: 0 } && output == self.expected.as_bytes();
        (!is_correct).then(|| Failure::WrongResult {
            expected: self.expected.clone(),
            actual: String::from_utf8_lossy(output).into(),
            stop: stop.to_string(),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{OPTIONS} {}\n{OUTPUT} {:?}\n{}", self.options, self.expected, self.text)
    }
}
