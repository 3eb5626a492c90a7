//! The costs that distinguish the linkage schemes, and linking files that use different ones.

use lc3_frontend::abi::Convention;
use lc3_frontend::build::Options;
use lc3_frontend::c::{Blocks, Dynamic, Nonlocal};
use lc3_interp::Stop;

use crate::linking::link_with_options;
use crate::{build_source, create_options, run_program};

fn select_schemes(nonlocal: Nonlocal, blocks: Blocks, dynamic: Dynamic) -> Options {
    let mut options = create_options(Convention::Textbook, false);
    (options.c.nonlocal, options.c.dynamic) = (nonlocal, dynamic);
    options.c.set_blocks(blocks);
    options
}

/// Returns the number of instructions that `statement` adds to `source` when it replaces the `@`.
fn measure_statement(source: &str, statement: &str, options: &Options) -> u64 {
    let [with, without] = [statement, ""].map(|text| {
        let result = run_program(&build_source(&source.replace('@', text), options));
        assert_eq!(result.stop, Stop::Halt { status: 0 });
        result.machine.instructions
    });
    with - without
}

#[test]
fn search_cost_grows_with_the_dynamic_chain_up_to_its_limit() {
    let measure_call = |nonlocal, depth: u32| {
        let source = format!(
            "int main(void) {{
                int count = 0;
                void add(void) {{ count++; }}
                void descend(int n) {{ if (n) descend(n - 1); else {{ add(); @ }} }}
                descend({depth});
            }}"
        );
        let options = select_schemes(nonlocal, Blocks::Shared, Dynamic::Shallow);
        measure_statement(&source, "add();", &options)
    };
    assert_eq!(measure_call(Nonlocal::Chain, 0), measure_call(Nonlocal::Chain, 20));
    let [none, twenty, hundred, thousand] =
        [0, 20, 100, 1000].map(|depth| measure_call(Nonlocal::Search, depth));
    assert!(none + 20 * 3 < twenty && twenty < hundred, "{none} {twenty} {hundred}");
    assert_eq!(hundred, thousand);
}

#[test]
fn block_frames_cost_one_load_for_each_link_or_one_for_the_display() {
    let source = "int main(void) { int x = 0; { int a = x; { int b; { int c; @ } } } }";
    let measure_read = |nonlocal, blocks| {
        measure_statement(source, "c = x;", &select_schemes(nonlocal, blocks, Dynamic::Shallow))
    };
    let shared = measure_read(Nonlocal::Chain, Blocks::Shared);
    assert_eq!(measure_read(Nonlocal::Chain, Blocks::Frames), shared + 3);
    assert_eq!(measure_read(Nonlocal::Display, Blocks::Frames), shared + 1);
}

#[test]
fn dynamic_read_cost_depends_on_later_bindings_only_under_deep_binding() {
    for dynamic in Dynamic::ALL {
        let [near, far] = [0, 8].map(|depth| {
            let source = format!(
                "__dynamic int x, other; int sink;
                 void read(void) {{ @ }}
                 void descend(int n) {{ __dynamic int other = x; n ? descend(n - 1) : read(); }}
                 int main(void) {{ __dynamic int x = 1; descend({depth}); }}"
            );
            let options = select_schemes(Nonlocal::Chain, Blocks::Shared, dynamic);
            measure_statement(&source, "sink = x;", &options)
        });
        assert_eq!(far > near, dynamic == Dynamic::Deep, "{dynamic:?}: {near} {far}");
    }
}

#[test]
fn central_table_holds_the_value_until_its_address_is_taken() {
    let source = "__dynamic int x = 1; int *pointer; int main(void) { __dynamic int x = 2; x = 777; @ for (;;) __builtin_trap(0x25, 0); }";
    let options = select_schemes(Nonlocal::Chain, Blocks::Shared, Dynamic::Table);
    for (statement, expected_bit) in [("", 1), ("pointer = &x;", 0)] {
        let built = build_source(&source.replace('@', statement), &options);
        let variable = built.debug.globals.iter().find(|global| global.name == "x").unwrap();
        let (entry, machine) =
            (variable.binding_cell.unwrap().address, run_program(&built).machine);
        let home_value = machine.peek(lc3_interp::Addr(machine.peek(entry)));
        assert_eq!(machine.peek(entry.offset(1)), expected_bit);
        assert_eq!(home_value, if expected_bit == 1 { 2 } else { 777 });
    }
}

#[test]
fn plain_c_is_the_same_under_every_nonlocal_and_dynamic_scheme() {
    let source =
        "int main(void) { int sum = 0; for (int i = 0; i < 4; i++) sum += i; return sum; }";
    let build_image = |nonlocal, dynamic| {
        build_source(source, &select_schemes(nonlocal, Blocks::Shared, dynamic)).assembly.image
    };
    let expected = build_image(Nonlocal::Chain, Dynamic::Shallow);
    assert_eq!(build_image(Nonlocal::Search, Dynamic::Stacks), expected);
    assert_eq!(build_image(Nonlocal::Display, Dynamic::Table), expected);
}

#[test]
fn linker_mixes_objects_with_different_schemes() {
    let outer = "#include <setjmp.h>
        extern __dynamic int shared;
        static __dynamic long own = 1;
        jmp_buf handler;
        void visit(void (*)(int));
        int main(void) {
            int total = 0;
            void add(int n) {
                __dynamic long own = own + 1;
                total += n * shared + own;
                if (n == 2) longjmp(handler, 1);
            }
            void run(void) { for (int i = 0; i < 1; i++) visit(add); }
            if (!setjmp(handler)) run();
            return total + shared + own;
        }";
    let inner = "__dynamic int shared = 1;
        void visit(void (*action)(int)) {
            void call(int n) { action(n); }
            for (int n = 1;; n++) { __dynamic int shared = 10; call(n); }
        }";
    let unrelated = "static __dynamic int own; void unused(void) { __dynamic int own = 1; }";
    for (index, dynamic) in Dynamic::ALL.into_iter().enumerate() {
        let [first, second, third] = [0, 1, 2].map(|file| {
            let dynamic = if file == 2 { Dynamic::ALL[3 - index] } else { dynamic };
            let (nonlocal, blocks) =
                (Nonlocal::ALL[(index + file) % 3], Blocks::ALL[(index + file) % 2]);
            select_schemes(nonlocal, blocks, dynamic)
        });
        let files = [("a.c", outer, &first), ("b.c", inner, &second), ("c.c", unrelated, &third)];
        let stop = run_program(&link_with_options(&files).unwrap()).stop;
        assert_eq!(stop, Stop::Halt { status: 36 }, "{dynamic:?}");
        let error = link_with_options(&[files[0], ("b.c", inner, &third)]).unwrap_err();
        assert!(
            error.contains(&format!("compiled with `--dynamic {}`", dynamic.name())),
            "{error}"
        );
    }
}
