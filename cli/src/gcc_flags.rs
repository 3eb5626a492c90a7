//! The options of gcc that are accepted so that an existing command line or makefile works.
//!
//! clap has no long options with a single dash, so `-std=c99` is parsed as `-s` with the value
//! `td=c99`. [`IgnoredFlagParser`] joins the two again.

use std::ffi::{OsStr, OsString};

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};
use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::SourceMap;
use lc3_frontend::text::escape_controls;
use lc3jit::BuildError;

use crate::error::{CliError, print_diagnostics};

/// Each value of `-O`, and whether it enables optimization.
pub const OPTIMIZATION_LEVELS: [(&str, bool); 8] = [
    ("0", false),
    ("1", true),
    ("2", true),
    ("3", true),
    ("s", true),
    ("z", true),
    ("g", true),
    ("fast", true),
];

/// The first letter of each flag in [`IGNORED_FLAGS`] and [`UNSUPPORTED_FLAGS`].
const FLAG_LETTERS: [&str; 10] = ["a", "f", "g", "i", "l", "L", "m", "M", "p", "s"];

/// The flags that cannot change what a valid program computes, or that describe what the compiler
/// always does. A final `*` matches any text.
const IGNORED_FLAGS: &str = "\
    -ansi -pedantic -pedantic-errors -pipe -static -g* -L* -lc -lm -march=* -mtune=* \
    -std=c89 -std=c90 -std=c99 -std=c11 -std=c17 -std=c18 -std=c2x -std=c23 -std=iso9899:* \
    -std=gnu89 -std=gnu90 -std=gnu99 -std=gnu11 -std=gnu17 -std=gnu18 -std=gnu2x -std=gnu23 \
    -fcommon -fno-common -fno-builtin* -fsigned-char -fwrapv -fstrict-aliasing \
    -fno-strict-aliasing -fstack-protector* -fno-stack-protector -fomit-frame-pointer \
    -fno-omit-frame-pointer -finline* -fno-inline* -funroll-loops -flto* -fpic -fPIC -fpie -fPIE \
    -fno-pic -fno-pie -fdiagnostics-color* -fmax-errors=* -fmessage-length=*";

/// Patterns as in [`IGNORED_FLAGS`], each with the reason that those flags are rejected.
const UNSUPPORTED_FLAGS: [(&str, &str); 10] = [
    ("-std=*", "the language is C, as in -std=c99 or -std=gnu11"),
    ("-pthread -lpthread -fopenmp", "there are no threads"),
    ("-l*", "the only library is C's, and other code is linked by naming its files"),
    ("-fsanitize=* -ftrapv", "use --check-overflow, or `lc3 run --check-uninitialized`"),
    ("-include* -imacros*", "add an #include line to each file"),
    ("-isystem* -iquote* -idirafter*", "use -I"),
    ("-pg", "use `lc3 profile`"),
    ("-shared", "there are no shared libraries; -c writes an object"),
    ("-m*", "the target is always the LC-3"),
    ("-M*", "dependency files are not written; list the headers in the makefile"),
];

// Only `-W` and `-w` have an effect.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "C compiler", args = FLAG_LETTERS.map(define_ignored_flag))]
pub struct GccFlags {
    /// With -Werror, a warning fails the build; other names have no effect
    #[arg(short = 'W', value_name = "WARNING", value_parser = parse_warning_name)]
    warning_names: Vec<String>,
    /// Do not print the build's warnings
    #[arg(short = 'w', overrides_with = "hides_warnings")]
    hides_warnings: bool,
}

impl GccFlags {
    /// Applies `-w` or else `-Werror` to the `diagnostics` of a build of `sources`. Returns them as
    /// an error if the build has failed, and otherwise prints them.
    pub fn check_warnings(
        &self,
        diagnostics: &mut Diagnostics,
        sources: &SourceMap,
    ) -> Result<(), CliError> {
        let last = self.warning_names.iter().rfind(|&name| name == "error" || name == "no-error");
        if self.hides_warnings {
            diagnostics.discard_warnings();
        } else if last.is_some_and(|name| name == "error") {
            diagnostics.promote_warnings("`-Werror` makes this warning an error");
        }
        if diagnostics.has_errors() {
            let (diagnostics, sources) = (diagnostics.clone(), sources.clone());
            return Err(BuildError { diagnostics, sources }.into());
        }
        print_diagnostics(diagnostics, sources);
        Ok(())
    }
}

fn parse_warning_name(name: &str) -> Result<String, &'static str> {
    match name.contains(',') {
        true => Err("there is no separate preprocessor, assembler or linker to pass options to"),
        false => Ok(name.to_owned()),
    }
}

/// Returns the hidden option for the flags that start with `letter`.
fn define_ignored_flag(letter: &'static str) -> Arg {
    let option = Arg::new(letter).short(letter.chars().next()).value_name("FLAG").hide(true);
    option.action(ArgAction::Append).value_parser(IgnoredFlagParser)
}

/// Accepts [`IGNORED_FLAGS`], and names any other flag in full in its error.
#[derive(Clone)]
struct IgnoredFlagParser;

impl TypedValueParser for IgnoredFlagParser {
    type Value = ();

    fn parse_ref(
        &self,
        command: &Command,
        option: Option<&Arg>,
        value: &OsStr,
    ) -> Result<(), clap::Error> {
        let letter = option.map_or("", |option| option.get_id().as_str());
        let flag = format!("-{letter}{}", value.display());
        if matches_any(&flag, IGNORED_FLAGS) {
            return Ok(());
        }
        let found = UNSUPPORTED_FLAGS.iter().find(|(patterns, _)| matches_any(&flag, patterns));
        let reason = found.map_or_default(|(_, reason)| format!(": {reason}"));
        let message = format!("the option '{}' is not supported{reason}\n", escape_controls(&flag));
        Err(clap::Error::raw(ErrorKind::UnknownArgument, message).with_cmd(command))
    }
}

/// Returns true if `flag` matches one of the space-separated `patterns`.
fn matches_any(flag: &str, patterns: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.strip_suffix('*') {
        Some(prefix) => flag.starts_with(prefix),
        None => flag == pattern,
    })
}

/// Returns `arguments` with some of gcc's flags replaced by a synonym that clap can parse. After a
/// bare `-g`, for example, clap would take the next argument as the level.
pub fn normalize_flags(
    arguments: impl Iterator<Item = OsString>,
) -> impl Iterator<Item = OsString> {
    let is_level = |next: &OsString| OPTIMIZATION_LEVELS.iter().any(|&(level, _)| next == level);
    let (mut arguments, mut is_after_options) = (arguments.peekable(), false);
    std::iter::from_fn(move || {
        let argument = arguments.next()?;
        is_after_options |= argument == "--";
        let synonym = match argument.to_str().filter(|_| !is_after_options) {
            Some("-O") if !arguments.peek().is_some_and(is_level) => "-O1",
            Some("-g") => "-g2",
            // Both omit debug information, which is never in an image.
            Some("-s") => "-g0",
            Some("-M") => "-MM",
            Some("-W") => "-Wextra",
            Some(flag) if matches_any(flag, "--std=* --pedantic* --ansi") => &flag[1..],
            _ => return Some(argument),
        };
        Some(synonym.into())
    })
}
