//! Tests the harness's checks and reports, and that every workload builds and runs.

use std::collections::BTreeMap;
use std::time::Duration;

use lc3_benches::{
    Baseline, BaselineResult, BenchConfig, Benchmark, CapturedOutput, Chart, ExternalError,
    ExternalResult, Measurement, Report, SUITE, TimingSummary, measure_benchmark,
};
use lc3jit::{BuildOptions, Program, Setup};

fn create_benchmark(program: Program, output: Option<&str>) -> Benchmark {
    let machine = program.boot(Setup::default());
    Benchmark {
        name: "test".to_owned(),
        machine,
        image: program.image,
        expected_output: output.map(Vec::from),
    }
}

fn measure_instruction_count(body: &str, output: Option<&str>) -> Result<u64, String> {
    let program = Program::from_assembly(&format!(".ORIG x3000\n{body}")).unwrap();
    let measured = measure_benchmark(&create_benchmark(program, output), &BenchConfig::default());
    measured.map(|measurement| measurement.instructions).map_err(|error| error.to_string())
}

#[test]
fn workloads_start_identically_in_engine_and_interpreter() {
    let config = BenchConfig { runs: 1, limit: 300_000, ..BenchConfig::default() };
    for workload in SUITE {
        let program = workload.build(&BuildOptions::default()).unwrap();
        assert!(program.warnings.is_empty(), "{} has warnings", workload.name());
        let measurement =
            measure_benchmark(&create_benchmark(program, Some(workload.output)), &config).unwrap();
        assert_eq!(measurement.instructions, config.limit, "{}", workload.name());
    }
}

#[test]
fn measure_benchmark_rejects_wrong_output_and_faults() {
    let greet = "LEA R0, TEXT\nPUTS\nHALT\nTEXT .STRINGZ \"a\\nb\\n\"";
    assert_eq!(measure_instruction_count(greet, Some("a\nb\n")), Ok(3));
    assert_eq!(measure_instruction_count(greet, Some("\u{feff}a\r\nb\r\n")), Ok(3));
    assert_eq!(
        measure_instruction_count(greet, Some("a\nc\n")).unwrap_err(),
        r#"expected the output "c\n", but it was "b\n""#
    );
    assert_eq!(
        measure_instruction_count(".FILL xD000", None).unwrap_err(),
        "the run stopped abnormally: illegal instruction xD000"
    );
}

fn create_timing(millis: u64) -> TimingSummary {
    let scales = [900, 950, 1000, 1050, 1100];
    TimingSummary::from_samples(scales.map(|scale| Duration::from_micros(millis * scale)))
}

fn create_measurement(
    name: &str,
    millis: u64,
    external: Result<u64, ExternalError>,
) -> Measurement {
    Measurement {
        name: name.to_owned(),
        output: CapturedOutput::default(),
        fingerprint: String::new(),
        instructions: 1_000_000_000,
        has_halted: true,
        native_instructions: 995_000_000,
        end_to_end: create_timing(millis),
        compile: create_timing(5),
        warm: create_timing(millis - 5),
        interpreted_instructions: 100_000_000,
        interpreted: create_timing(400),
        external_results: vec![ExternalResult {
            name: "[1]".to_owned(),
            command: "vm <{} && true".to_owned(),
            time: external.map(create_timing),
        }],
    }
}

#[test]
fn table_shows_speedups_and_their_means() {
    let measurements = [
        create_measurement("quick", 100, Ok(2000)),
        create_measurement("slow", 400, Err(ExternalError::WrongOutput)),
    ];
    let saved = BaselineResult {
        instructions: 500_000_000,
        has_halted: false,
        end_to_end: create_timing(100),
        interpreter_speed: 250e6,
        fingerprint: None,
    };
    let results = BTreeMap::from([("slow".to_owned(), saved)]);
    let baseline = Baseline { command: "lc3 bench --limit 500000000".to_owned(), results };
    insta::assert_snapshot!(Report { measurements: &measurements, baseline: Some(&baseline) });
}

#[test]
fn chart_escapes_markup() {
    let chart = Chart(&[create_measurement("<b>", 100, Ok(2000))]).to_string();
    assert!(
        chart.contains(">&lt;b&gt;</text>") && chart.contains(">vm &lt;{} &amp;&amp; true</text>")
    );
    assert_eq!(chart.matches("<circle").count(), 3 + 3, "a key and a dot for each simulator");
}

#[test]
fn table_omits_relative_spread_of_zero_median() {
    let mut measurement = create_measurement("a", 100, Ok(1));
    measurement.compile = TimingSummary::from_samples([0, 0, 1].map(Duration::from_millis));
    let table = Report { measurements: &[measurement], baseline: None }.to_string();
    assert_eq!(table.matches('±').count(), 2, "{table}");
}

#[test]
fn chart_marks_failed_command() {
    let measurements = [create_measurement("a", 100, Err(ExternalError::WrongOutput))];
    assert!(Chart(&measurements).to_string().contains("failed</text>"));
}

/// Returns a saved run in which workload `a` took 100 ms.
fn create_baseline(instructions: u64, has_halted: bool, interpreter_speed: f64) -> Baseline {
    let end_to_end = create_timing(100);
    let saved = BaselineResult {
        instructions,
        has_halted,
        end_to_end,
        interpreter_speed,
        fingerprint: None,
    };
    Baseline { command: String::new(), results: BTreeMap::from([("a".to_owned(), saved)]) }
}

#[test]
fn report_finds_only_significant_regressions_past_threshold() {
    let baseline = create_baseline(1_000_000_000, true, 250e6);
    let check = |millis, percent| {
        let measurements = [create_measurement("a", millis, Ok(1))];
        let report = Report { measurements: &measurements, baseline: Some(&baseline) };
        (report.find_regressions(percent), report.to_string().contains("within noise"))
    };
    assert_eq!(check(110, 5.0), (vec![], true));
    assert_eq!(check(150, 60.0), (vec![], false));
    assert_eq!(check(150, 40.0).0, ["a: lc3jit takes 50.0% longer than baseline"]);
}

#[test]
fn report_finds_regression_of_program_that_runs_more_instructions() {
    let measurements = [create_measurement("a", 200, Ok(1))];
    for has_halted in [false, true] {
        let baseline = create_baseline(500_000_000, has_halted, 250e6);
        let report = Report { measurements: &measurements, baseline: Some(&baseline) };
        assert_eq!(report.find_regressions(5.0).len(), usize::from(has_halted));
    }
}

#[test]
fn report_attributes_slowdown_to_host_if_interpreter_is_also_slower() {
    let baseline = create_baseline(1_000_000_000, true, 500e6);
    let report =
        Report { measurements: &[create_measurement("a", 200, Ok(1))], baseline: Some(&baseline) };
    let table = report.to_string();
    assert!(table.contains("0.50x [0.40, 1.26] within noise"), "{table}");
    assert!(table.contains("a: the interpreter ran at 0.50x its saved speed"), "{table}");
    assert!(report.find_regressions(5.0).is_empty());
}

#[test]
fn report_escapes_names_in_markdown_and_csv() {
    let measurements = [create_measurement("=a|\"<b>\"", 100, Ok(2000))];
    let report = Report { measurements: &measurements, baseline: None };
    assert!(report.format_markdown().contains(r#"| =a\|"\<b\>" | 1.00 G |"#));
    assert!(report.format_csv().contains(r#""'=a|""<b>""",1000000000,"lc3jit","[1]",0.1,,20,"#));
}
