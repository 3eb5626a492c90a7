//! `lc3 fuzz`: runs a campaign of generated cases, or replays saved ones.

mod command;
mod external;
mod jobs;
mod summary;
mod translator;
mod worker;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use lc3_benches::SUITE;
use lc3_difftest::{Campaign, Case, Generator};
use lc3_frontend::source::SourceMap;
use lc3_frontend::text::escape_controls_multiline;
use lc3jit::BuildOptions;

use self::external::ExternalArgs;
use self::jobs::{CampaignConfig, Shard, SharedState};
use self::summary::Summary;
use self::translator::TranslatorTotals;
use self::worker::Worker;
use crate::error::CliError;
use crate::options::{create_choice_parser, load_program};
use crate::output::{OutputSet, write_stdout_if_open};
use crate::status;
use crate::sys::signals::Signals;

/// The number of cases when neither `--cases` nor `--time` is given.
const DEFAULT_CASES: u64 = 2000;

/// Maximum size of a built-in workload in the default corpus.
const MAX_CORPUS_IMAGE_WORDS: usize = 1500;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  lc3 fuzz --against './my-simulator {}' --edition 2
  lc3 fuzz --emit cases --cases 100
  lc3 fuzz --time 10m
  lc3 fuzz --seed 7 --cases 100000 --shard 2/8 --report shard2.json
  lc3 fuzz game.obj
  lc3 fuzz --replay findings/seed-7-case-412.asm")]
pub struct Args {
    /// Programs to mutate, each one file: C, assembly or an image
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Seed of the case sequence [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Number of cases in the campaign, over all its shards [default: 2000]
    #[arg(long, value_name = "N", conflicts_with = "time")]
    cases: Option<NonZero<u64>>,
    /// Run for this long instead, such as 90s, 10m or 2h
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    /// Number of worker processes [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run only every Nth case, starting from the Kth
    #[arg(long, value_name = "K/N", requires = "seed")]
    shard: Option<Shard>,
    /// Use only these generators
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = create_choice_parser(Generator::ALL.map(|g| (g.name(), g))))]
    generators: Vec<Generator>,
    /// Write the totals as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Directory in which findings are saved
    #[arg(long, value_name = "DIR", default_value = "findings")]
    findings: PathBuf,
    /// Stop after this many findings; with --against, distinct causes
    #[arg(long, value_name = "N", default_value = "1")]
    max_findings: NonZero<u64>,
    /// Maximum number of variants to try when shrinking a failing case
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    shrink: u32,
    /// Run these saved cases, and nothing else
    #[arg(long, value_name = "FILE", num_args = 1.., exclusive = true)]
    replay: Vec<PathBuf>,
    #[arg(long, hide = true, exclusive = true)]
    worker: bool,
    #[command(flatten)]
    external: ExternalArgs,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    if args.worker {
        return worker::serve_requests().map(|()| ExitCode::SUCCESS).map_err(worker::to_cli_error);
    }
    if !args.replay.is_empty() {
        return replay_cases(&args.replay);
    }
    let mut outputs = OutputSet::new(&args.files);
    args.report.iter().try_for_each(|path| outputs.reserve(path))?;
    let signals = Signals::new(Arc::default());
    let summary = args.run_campaign(&signals);
    if let Some(path) = &args.report {
        outputs.set_contents(
            path,
            match &summary {
                Ok(summary) => format!("{:#}\n", summary.json),
                Err(error) => summary::format_error_json(error),
            },
        );
    }
    let committed = outputs.commit_files();
    signals.allow_termination();
    let summary = match summary {
        Ok(summary) => summary,
        Err(error) => return outputs.commit().and(Err(error)),
    };
    write_stdout_if_open(summary.text)?;
    committed?;
    outputs.commit()?;
    signals.raise_pending();
    summary.exit_code
}

impl Args {
    fn run_campaign(&self, signals: &Signals) -> Result<Summary, CliError> {
        let config = self.create_config();
        if self.external.is_selected() {
            let results =
                config.run_jobs(signals, |shared| external::run_job(shared, &self.external))?;
            return Ok(Summary::from_external(&results));
        }
        let campaign = self.create_campaign(config.seed)?;
        let results = config.run_jobs(signals, |shared: &SharedState<TranslatorTotals>| {
            shared.test_translator(&campaign)
        })?;
        Ok(Summary::from_translator(&results))
    }

    fn create_campaign(&self, seed: u64) -> Result<Campaign, CliError> {
        let is_selected = |generator: &Generator| {
            self.generators.is_empty() || self.generators.contains(generator)
        };
        let generators: Vec<Generator> = Generator::ALL.into_iter().filter(is_selected).collect();
        let mut campaign = Campaign::new(seed, &generators);
        let options = BuildOptions::default();
        for file in self.files.chunks(1) {
            campaign.corpus.push(load_program(file, &options)?.image);
        }
        if self.files.is_empty() {
            for workload in SUITE {
                let image = workload.build(&options)?.image;
                let words: usize = image.blocks.iter().map(|block| block.words.len()).sum();
                campaign.corpus.extend((words <= MAX_CORPUS_IMAGE_WORDS).then_some(image));
            }
        } else if generators.contains(&Generator::Mutated) {
            // Mutations of the user's programs make up over half of the cases.
            let total_weight = campaign.generators.iter().map(|&(weight, _)| weight).sum();
            campaign.generators.push((total_weight, Generator::Mutated));
        } else {
            return Err(CliError::usage(
                "only the `mutated` generator uses files; add it to --generators",
            ));
        }
        Ok(campaign)
    }

    fn create_config(&self) -> CampaignConfig {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let default_case_count = if self.time.is_some() { u64::MAX } else { DEFAULT_CASES };
        CampaignConfig {
            seed: self.seed.unwrap_or_else(generate_seed),
            cases: self.cases.map_or(default_case_count, NonZero::get),
            time: self.time,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            jobs: self.jobs.map_or(cores, usize::from),
            findings: self.findings.clone(),
            max_findings: self.max_findings.get(),
            shrink: self.shrink,
        }
    }
}

/// Returns a random seed of at most nine digits.
fn generate_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % 1_000_000_000
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let seconds = match unit {
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    let time = seconds
        .zip(number.parse::<f64>().ok())
        .and_then(|(unit, count)| Duration::try_from_secs_f64(unit * count).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time such as 90s, 10m or 2h")
}

fn replay_cases(paths: &[PathBuf]) -> Result<ExitCode, CliError> {
    let (mut worker, mut exit_code) = (Worker::default(), ExitCode::SUCCESS);
    for path in paths {
        let case = read_case(path)?;
        let outcome = worker.run(&case, worker::CASE_TIMEOUT)?;
        let description = match outcome.failure {
            None => {
                let (total, native) = (outcome.instructions, outcome.native_instructions);
                format!("no difference in {total} instructions, {native} of them native\n")
            }
            Some(failure) => {
                exit_code = status::MISMATCH.into();
                worker.reduce_failure(case, failure, 0, || false)?.to_string()
            }
        };
        let message = format!("{}: {description}", path.display());
        write_stdout_if_open(&*escape_controls_multiline(&message))?;
    }
    Ok(exit_code)
}

fn read_case(path: &Path) -> Result<Case, CliError> {
    let mut sources = SourceMap::new();
    let file = sources.load(path).map_err(CliError::new)?;
    sources
        .file(file)
        .text()
        .parse()
        .map_err(|error| CliError::new(format!("{}: {error}", path.display())))
}
