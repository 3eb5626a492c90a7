//! Tests that the check for uninitialized values accepts the project's correct programs. Its
//! reports are tested in `lc3jit/tests/checks.rs`.

use lc3_debug::{ProgramIndex, UninitializedCheck};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::Setup;
use lc3_interp::BufferConsole;

use crate::{build_file, build_options, find_sources};

#[test]
fn uninitialized_check_accepts_workloads_and_examples() {
    for path in ["benches/workloads", "examples"].into_iter().flat_map(find_sources) {
        let index =
            ProgramIndex::new(build_file(&path, &build_options(Convention::Textbook, false)));
        let mut machine = index.program().boot(Setup::default());
        let mut check = UninitializedCheck::new(&index, &machine);
        machine.run_observed(&mut BufferConsole::new("3"), 300_000, &mut check);
        assert_eq!(check.first_use(), None, "{}", path.display());
    }
}
