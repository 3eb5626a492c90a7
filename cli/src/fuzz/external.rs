//! `lc3 fuzz --against` and `--emit`: the campaign that tests another simulator.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use lc3_difftest::{
    ConformanceCampaign, ConformanceCase, ConformanceFinding, Coverage, Feature, Triage,
};
use lc3_frontend::text::{escape_controls_multiline, pluralize};
use lc3jit::Edition;
use serde_json::{Map, Value};

use super::command::{SimulatorCommand, encode_image};
use super::jobs::SharedState;
use super::parse_duration;
use crate::error::CliError;
use crate::options::create_choice_parser;
use crate::output::{Destination, OutputKind, OutputSet, write_stdout_if_open};
use crate::sys::quote_path;

#[derive(clap::Args)]
#[command(next_help_heading = "Other simulators")]
#[command(group(clap::ArgGroup::new("external").multiple(true).conflicts_with_all(["files", "generators"])))]
pub(super) struct ExternalArgs {
    /// Test the simulator that this shell command runs; {} is the image
    #[arg(long, value_name = "COMMAND", group = "external")]
    against: Option<String>,
    /// Write each case's source, image, input, expected output and final state to this directory
    #[arg(long, value_name = "DIR", group = "external", conflicts_with = "time")]
    emit: Option<PathBuf>,
    /// Also test the rules of this edition of the textbook
    #[arg(long, requires = "external", value_parser = create_choice_parser([("2", Edition::Second), ("3", Edition::Third)]))]
    edition: Option<Edition>,
    /// Also test these features
    #[arg(long, value_name = "LIST", requires = "external", value_delimiter = ',', value_parser = create_choice_parser(Feature::ALL.map(|feature| (feature.name(), feature))))]
    features: Vec<Feature>,
    /// The time limit of one run of the command
    #[arg(long, value_name = "TIME", requires = "against", default_value = "2s", value_parser = parse_duration)]
    timeout: Duration,
}

impl ExternalArgs {
    pub(super) fn is_selected(&self) -> bool {
        self.against.is_some() || self.emit.is_some()
    }
}

#[derive(Default)]
pub(super) struct ExternalTotals {
    pub(super) cases: u64,
    pub(super) coverage: Coverage,
    pub(super) groups: Vec<FindingGroup>,
}

/// The failing cases that have one cause.
pub(super) struct FindingGroup {
    pub(super) cause: &'static str,
    pub(super) case_count: u64,
    /// The source file of the first case, after shrinking.
    pub(super) path: PathBuf,
}

/// Emits and runs cases, as `args` request, until the campaign ends.
pub(super) fn run_job(
    shared: &SharedState<ExternalTotals>,
    args: &ExternalArgs,
) -> Result<(), CliError> {
    let seed = shared.config.seed;
    let campaign =
        ConformanceCampaign { seed, edition: args.edition, features: args.features.clone() };
    let to_cli_error = |error| CliError::new(format!("cannot run the --against command: {error}"));
    let create_command = |template| SimulatorCommand::new(template, args.timeout, shared.signals);
    let command = args.against.as_deref().map(create_command).transpose().map_err(to_cli_error)?;
    while let Some(number) = shared.take_case_number() {
        let case = campaign.generate_case(number);
        if let Some(directory) = &args.emit {
            save_case(&case, &get_source_path(directory, seed, number))?;
        }
        let triage = match command.as_ref().map(|command| test_case(shared, command, &case)) {
            Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => break,
            result => result.transpose().map_err(to_cli_error)?.flatten(),
        };
        let totals = &mut *shared.lock_totals();
        totals.cases += 1;
        totals.coverage.merge(&case.coverage);
        if let Some(triage) = triage {
            record_failure(shared, &mut totals.groups, number, triage)?;
        }
        shared.progress.set_position(totals.cases);
        shared.progress.set_message(pluralize(totals.groups.len() as u64, "cause"));
    }
    Ok(())
}

/// Runs `case` with `command`, and returns its diagnosis if it fails.
fn test_case(
    shared: &SharedState<ExternalTotals>,
    command: &SimulatorCommand,
    case: &ConformanceCase,
) -> io::Result<Option<Triage>> {
    let Some(mismatch) = command.run_case(case)? else { return Ok(None) };
    let causes: Vec<_> = shared.lock_totals().groups.iter().map(|group| group.cause).collect();
    let run_variant = |variant: &ConformanceCase| command.run_case(variant);
    case.clone().triage(mismatch, &causes, shared.config.shrink, run_variant).map(Some)
}

/// Counts case `number` in the group of its cause. Prints and saves the first case of each group.
fn record_failure(
    shared: &SharedState<ExternalTotals>,
    groups: &mut Vec<FindingGroup>,
    number: u64,
    triage: Triage,
) -> Result<(), CliError> {
    let cause = match &triage {
        Triage::Duplicate(cause) => cause,
        Triage::New(finding) => finding.cause,
    };
    let config = shared.config;
    if let Some(group) = groups.iter_mut().find(|group| group.cause == cause) {
        group.case_count += 1;
    } else if let Triage::New(finding) = triage
        && (groups.len() as u64) < config.max_findings
    {
        let path = get_source_path(&config.findings, config.seed, number);
        let heading = format!("Case {number} of seed {} fails.", config.seed);
        shared.progress.suspend(|| report_finding(&heading, &finding, &path))?;
        groups.push(FindingGroup { cause, case_count: 1, path });
        if finding.is_self_test || groups.len() as u64 == config.max_findings {
            shared.end_campaign();
        }
    }
    Ok(())
}

/// Prints `finding` after `heading` and then saves it at `path`, so that it is reported even if the
/// disk is full.
fn report_finding(
    heading: &str,
    finding: &ConformanceFinding,
    path: &Path,
) -> Result<(), CliError> {
    let size = pluralize(finding.case.instruction_count as u64, "instruction");
    let (introduction, remark) = if finding.is_self_test {
        ("So does this self-test of", "Every case depends on this, so the campaign ends.\n")
    } else {
        ("It shrinks to", "")
    };
    let source = finding.case.get_body_source();
    let text = format!("{heading} {introduction} {size}.\n\n{source}\n{finding}{remark}");
    write_stdout_if_open(&*escape_controls_multiline(&text))?;
    save_case(&finding.case, path)?;
    let [image, output] = ["obj", "out"].map(|suffix| quote_path(&path.with_extension(suffix)));
    write_stdout_if_open(format!("The image is {image}, and its expected output is {output}.\n\n"))
}

fn get_source_path(directory: &Path, seed: u64, number: u64) -> PathBuf {
    directory.join(format!("seed-{seed}-case-{number}.asm"))
}

/// Writes the source of `case` to `path`, and its other files next to it.
fn save_case(case: &ConformanceCase, path: &Path) -> Result<(), CliError> {
    let directory = path.parent().expect("the path ends in a file name");
    fs::create_dir_all(directory).map_err(|error| CliError::from_write_error(directory, &error))?;
    let entries = case.expected_state.iter();
    let state: Map<String, Value> =
        entries.map(|&(location, word)| (location.to_string(), word.into())).collect();
    let mut outputs = OutputSet::new(&[]);
    for (extension, kind, contents) in [
        ("asm", OutputKind::Assembly, case.source.clone().into_bytes()),
        ("obj", OutputKind::Image, encode_image(case)),
        ("in", OutputKind::Report, case.input.clone()),
        ("out", OutputKind::Report, case.expected_output.clone()),
        ("json", OutputKind::Report, format!("{:#}\n", Value::from(state)).into_bytes()),
    ] {
        outputs.add(Destination::derived(path.with_extension(extension), kind), contents)?;
    }
    outputs.commit()
}
