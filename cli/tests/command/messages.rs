//! `--message-format`.

use serde_json::Value;

use crate::test_directory::TestDirectory;

const UNDEFINED_LABEL: &str = ".ORIG x3000\n  BR NOWHERE\n.END\n";

#[test]
fn message_format_short_prints_one_line_with_position() {
    let directory = TestDirectory::with_file("p.asm", UNDEFINED_LABEL);
    let stderr = directory.run_lc3("asm p.asm --message-format short").stderr;
    assert!(stderr.starts_with("p.asm:2:6: error: ") && stderr.lines().count() == 1, "{stderr}");
    let output = directory.run_lc3("--message-format short run missing.asm");
    output.assert_failure(1, "lc3: error: cannot read missing.asm");
}

#[test]
fn message_format_json_prints_range_and_rendered_text() {
    let directory = TestDirectory::with_file("p.asm", UNDEFINED_LABEL);
    let stderr = directory.run_lc3("run p.asm --message-format json").stderr;
    let record: Value = serde_json::from_str(&stderr).unwrap();
    let range = ["line", "column", "end_line", "end_column"].map(|key| record[key].as_u64());
    assert_eq!(range, [2, 6, 2, 13].map(Some));
    assert_eq!(record["rendered"], directory.run_lc3("run p.asm").stderr);
}
