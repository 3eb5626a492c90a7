//! `lc3 bench --sweep-define` and `--sweep-set`: one program at each value of a parameter.

use std::path::PathBuf;
use std::str::FromStr;

use lc3_benches::Benchmark;

use super::Args;
use crate::error::CliError;
use crate::options::ProgramArgs;

/// A parameter and its values.
#[derive(Clone)]
pub(super) struct Sweep {
    pub(super) parameter: String,
    pub(super) values: Vec<String>,
}

/// Parses `NAME=VALUE,VALUE`.
impl FromStr for Sweep {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (parameter, values) = text.split_once('=').unwrap_or_default();
        let parameter = parameter.trim().to_owned();
        let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
        if parameter.is_empty() || values.iter().any(String::is_empty) {
            return Err("expected a name, `=` and a list of values, such as N=10,20,40");
        }
        Ok(Self { parameter, values })
    }
}

impl Sweep {
    /// Builds the files of `args` as one program for each value. Appends the paths of the files
    /// read to `inputs`.
    pub(super) fn build_benchmarks(
        &self,
        args: &Args,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Vec<Benchmark>, CliError> {
        let (machine, build) = (args.machine.clone(), args.build.clone());
        let program_args = ProgramArgs { files: args.files.clone(), machine, build };
        let build_benchmark = |value: &String| {
            let name = format!("{}={value}", self.parameter);
            let mut options = args.build.to_build_options();
            let mut state = program_args.to_initial_state();
            if args.sweep_define.is_some() {
                options.compiler.c.defines.push(name.clone());
            } else {
                state = state.with_assignment(name.parse()?);
            }
            let program = args.build.load_program(&args.files, &options)?;
            inputs.extend(program.files.iter().cloned());
            let machine = state.boot(&program)?;
            Ok(Benchmark { name, machine, image: program.image, expected_output: None })
        };
        self.values.iter().map(build_benchmark).collect()
    }
}
