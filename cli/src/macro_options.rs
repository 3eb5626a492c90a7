//! `-D` and `-U`, which apply in the order of the command line.

use clap::{Arg, ArgAction, ArgMatches, Command};
use lc3jit::COptions;

/// The options, as the entries of [`COptions::defines`].
#[derive(Clone)]
pub struct MacroArgs(pub Vec<String>);

impl clap::Args for MacroArgs {
    fn augment_args(command: Command) -> Command {
        let options = [
            Arg::new("defines").short('D').value_name("NAME[=VALUE]").help("Define a macro"),
            Arg::new("undefines").short('U').value_name("NAME").help("Undefine a macro"),
        ];
        command.args(options.map(|option| option.action(ArgAction::Append)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for MacroArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let list_entries = |id, prefix: &'static str| {
            let values = matches.get_many::<String>(id).into_iter().flatten();
            let entries = values.map(move |value| format!("{prefix}{value}"));
            matches.indices_of(id).into_iter().flatten().zip(entries)
        };
        let mut entries: Vec<_> = list_entries("defines", "")
            .chain(list_entries("undefines", COptions::UNDEFINE_PREFIX))
            .collect();
        entries.sort();
        Ok(Self(entries.into_iter().map(|(_, entry)| entry).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
