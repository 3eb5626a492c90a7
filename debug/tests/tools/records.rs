//! Tests the names of slots and the targets of links, under each scheme.

use lc3_frontend::abi::Convention;

use crate::debugger::{mask_addresses, run_script};
use crate::variables::build_under_each_scheme;
use crate::{build_deep_recursion, build_options};

#[test]
fn stack_names_slots_and_link_targets() {
    let transcripts = build_under_each_scheme("modes.c")
        .map(|program| run_script(&program, "b 8; c; stack; info display; info bindings").0);
    insta::assert_snapshot!(mask_addresses(&transcripts.collect::<String>()));
}

#[test]
fn stack_folds_a_paged_recursion() {
    let program = build_deep_recursion(5000, -1, build_options(Convention::Textbook, false));
    let transcript = run_script(&program, "tbreak even if n == 0; c; stack; frame 4000").0;
    insta::assert_snapshot!(mask_addresses(&transcript));
}

#[test]
fn info_bindings_marks_the_binding_of_the_selected_frame() {
    for program in build_under_each_scheme("probes.c") {
        let script =
            "tbreak 74 if count == 0; c; info bindings; up; info bindings; up; info bindings";
        let transcript = mask_addresses(&run_script(&program, script).0);
        let visible: Vec<_> =
            transcript.lines().filter_map(|line| line.strip_prefix("=> ")).collect();
        let expected = [
            "depth = 102 in _, bound by #0 rebind",
            "depth = 101 in _, bound by #1 rebind",
            "depth = 100 in _, at file scope",
        ];
        assert_eq!(visible, expected, "{transcript}");
    }
}
