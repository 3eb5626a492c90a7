//! Properties of barriers, the heap and large functions that a test case cannot express.

use lc3_frontend::build::Options;
use lc3_interp::{BufferConsole, Config, Machine, Stop};

use crate::{assert_exits, build_source, run_program};

#[test]
fn barrier_forces_memory_to_be_reloaded() {
    let source = r#"int flag; int main(void) { while (!flag) asm("" ::: "memory"); return flag; }"#;
    let assembly = build_source(source, &Options::default()).assembly;
    let mut machine = Machine::boot(Config::default(), &assembly.image);
    let mut console = BufferConsole::new("");
    assert!(!matches!(machine.run(&mut console, 1000), Stop::Halt { .. }));
    machine.memory[assembly.symbols.address("flag").unwrap()] = 7;
    assert_eq!(machine.run(&mut console, 1000), Stop::Halt { status: 7 });
}

#[test]
fn malloc_fails_without_walking_an_unchanged_heap() {
    let count_instructions = |failure_count: u64| {
        let source = format!(
            "#include <stdlib.h>
            void *blocks[4000];
            int main(void) {{
                int count = 0;
                while ((blocks[count] = malloc(20))) count++;
                for (int i = 0; i < count - 9; i += 2) free(blocks[i]);
                for (int i = 0; i <= {failure_count}; i++) if (malloc(30)) return 1;
                free(blocks[1]);
                return !malloc(30);
            }}"
        );
        let result = run_program(&build_source(&source, &Options::default()));
        assert_eq!(result.stop, Stop::Halt { status: 0 });
        result.machine.instructions
    };
    let cost = (count_instructions(1001) - count_instructions(1)) / 1000;
    assert!(cost < 100, "a failure takes {cost} instructions");
}

#[test]
fn function_with_5000_live_locals_fits_when_optimized() {
    let declarations: String = (0..5000).map(|index| format!("int v{index} = one;")).collect();
    let sum: String = (0..5000).map(|index| format!("+ v{index}")).collect();
    let source = format!("volatile int one = 1; int main(void) {{ {declarations} return {sum}; }}");
    assert_exits(&source, &Options::default(), 5000);
}
