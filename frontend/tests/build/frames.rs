//! The code and the activation records of each calling convention.

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{Options, build_text};
use lc3_frontend::debug_info::{LinkageRole, Location, ParameterMode};
use lc3_interp::{BufferConsole, Config, Machine, Reg, Stop};

use crate::listing::build_listing;
use crate::{assert_exits, build_source, create_options, run_program};

const CALL_SOURCE: &str = "int add(int a, int b) {\n    int sum = a + b;\n    return sum;\n}\n\
                    int twice(int n) {\n    return add(n, 0) + n;\n}\n";

/// Returns the listing of `add` and `twice`, with addresses that depend on the runtime's size
/// masked.
fn get_masked_listing(options: &Options) -> String {
    let listing = build_listing(CALL_SOURCE, options);
    let end = listing.rfind("c_heap_start").or(listing.rfind(".END")).unwrap();
    let lines = listing[listing.find("; add, under").unwrap()..end].trim_end().lines();
    let masked = lines.map(|line| match line.split_once(".FILL x3") {
        Some((indent, _)) => format!("{indent}.FILL x3...\n"),
        None => format!("{line}\n"),
    });
    masked.collect()
}

#[test]
fn unoptimized_code_follows_each_convention() {
    let listings =
        Convention::ALL.map(|convention| get_masked_listing(&create_options(convention, false)));
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn register_convention_leaf_has_no_frame() {
    let code = get_masked_listing(&create_options(Convention::Register, true));
    assert!(!code.contains("R6"), "{code}");
}

#[test]
fn stack_check_is_emitted_only_for_recursion() {
    let checks =
        |source| build_listing(source, &Options::default()).matches("; check the stack").count();
    assert_eq!(checks("#include <stdio.h>\nint main(void) { puts(\"hello\"); }"), 0);
    assert_eq!(
        checks("int f(int n) { return n ? 3 * f(n - 1) + 1 : 0; } int main(void) { return f(9); }"),
        1
    );
}

#[test]
fn stack_check_is_emitted_for_large_frame() {
    let source = "int main(void) { volatile int a[5000]; a[4999] = 3; return a[4999]; }";
    assert_eq!(build_listing(source, &Options::default()).matches("; check the stack").count(), 1);
    assert_exits(source, &Options::default(), 3);
}

#[test]
fn frame_layout_overlaps_disjoint_scopes() {
    let source = "int f(int n) { if (n) { int a[9] = {n}; return a[0]; } else { int b[9] = {4}; return b[0]; } }
                  int main(void) { return f(0); }";
    for convention in Convention::ALL {
        let built = build_source(source, &create_options(convention, false));
        let f = built.debug.functions.iter().find(|function| function.name == "f").unwrap();
        let [_, a, b] = &f.variables[..] else { panic!("{:?}", f.variables) };
        assert_eq!(a.location, b.location);
        assert_eq!(run_program(&built).stop, Stop::Halt { status: 4 });
    }
}

#[test]
fn debug_info_describes_textbook_record() {
    let source = format!("{CALL_SOURCE} int main(void) {{ return add(30, 12); }}");
    let built = build_source(&source, &create_options(Convention::Textbook, false));
    let add = built.debug.function_at(built.assembly.symbols.address("add").unwrap()).unwrap();
    let locations: Vec<_> =
        add.variables_at(add.code.start).map(|variable| variable.location).collect();
    assert_eq!(locations[..2], [Location::Frame(0), Location::Frame(1)]);
    assert_eq!(add.result, Location::Frame(-1));
    assert_eq!(
        add.linkage,
        [
            (LinkageRole::ReturnAddress, Location::Frame(-2)),
            (LinkageRole::DynamicLink, Location::Frame(-3))
        ]
    );
    assert_eq!(add.variables[2].location, Location::Frame(-4));
}

#[test]
fn debug_info_has_parameter_modes_and_entry_locations() {
    let source = "int f(__by_value_result int a, __by_reference int b) { return a + b; }
        int g(int, int b, __by_result int c) { return c = b; }
        int main(void) { int x = 1; return f(x, x) + g(1, 2, x); }";
    let built = build_source(source, &create_options(Convention::Register, false));
    let get_parameters = |name| {
        let function = built.debug.function_at(built.assembly.symbols.address(name).unwrap());
        &function.unwrap().variables
    };
    let [a, b] = &get_parameters("f")[..] else { panic!() };
    assert_eq!((a.mode, b.mode), (ParameterMode::ValueResult, ParameterMode::Reference));
    assert_eq!(a.entry_location, Some(Location::Register(Reg::R0)));
    let [b, c] = &get_parameters("g")[..] else { panic!() };
    assert_eq!(b.entry_location, Some(Location::Register(Reg::R1)));
    assert_eq!((c.entry_location, c.location), (None, Location::Unavailable));
}

#[test]
fn debug_info_has_no_location_for_a_stale_argument() {
    let source = "int gcd(int a, int b) { return gcd(b, a % b); }
        volatile int v; int add(int a, int b) { a += v; v = gcd(a, b); return a + b; }
        int main(void) { return add(v, v); }";
    let built = build_source(source, &create_options(Convention::Textbook, true));
    let get_locations = |name| -> Vec<_> {
        let function = built.debug.function_at(built.assembly.symbols.address(name).unwrap());
        function.unwrap().variables.iter().map(|variable| variable.location).collect()
    };
    assert_eq!(get_locations("gcd"), [Location::Unavailable; 2]);
    assert_eq!(get_locations("add"), [Location::Unavailable, Location::Frame(1)]);
}

#[test]
fn debug_info_has_the_cells_of_dynamic_variables() {
    let source = "__dynamic int a = 1; static __dynamic int b = 2; int c;
        int main(void) { return a + b + c; }";
    let built = build_source(source, &create_options(Convention::Textbook, false));
    let machine = Machine::boot(Config::default(), &built.assembly.image);
    let [a, b, c, ..] = &built.debug.globals[..] else { panic!() };
    for variable in [a, b] {
        let binding = lc3_interp::Addr(machine.memory[variable.binding_cell.unwrap().address]);
        assert_eq!(variable.location, Location::Static(binding));
    }
    assert_eq!(c.binding_cell, None);
}

#[test]
fn save_all_convention_preserves_registers() {
    let source = "volatile int v = 7; int f(void) { return v * v / (v - 2); } int main(void) { return f(); }";
    for optimise in [true, false] {
        let built = build_source(source, &create_options(Convention::SaveAll, optimise));
        let main = built.assembly.symbols.address("main").unwrap();
        let mut machine = Machine::boot(Config::default(), &built.assembly.image);
        let run_to = |machine: &mut Machine, address| {
            while machine.cpu.pc != address {
                assert_eq!(machine.run(&mut BufferConsole::new(""), 1), Stop::Limit);
            }
        };
        run_to(&mut machine, main);
        machine.cpu.regs[..4].copy_from_slice(&[10, 11, 12, 13]);
        let before = machine.cpu;
        run_to(&mut machine, lc3_interp::Addr(before[Reg::R7]));
        assert_eq!(machine.cpu.regs[..7], before.regs[..7]);
    }
}

#[test]
fn tail_call_reuses_frame() {
    let source = "int odd(long n, int k); volatile int v;
        int even(long n, int k) { v = v * k + v / 3 + v % 9; return n ? odd(n - 1, k + 1) : k; }
        int odd(long n, int k) { v = v * k + v / 5 + v % 7; return n ? even(n - 1, k + 2) : -k; }
        int main(void) { return even(40000, 0); }";
    for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
        let run = crate::run_with_config(
            &build_source(source, &create_options(convention, true)),
            Config { stack_memory: 0, ..Config::default() },
        );
        assert_eq!(run.stop, Stop::Halt { status: 60000 }, "{convention}");
    }
}

#[test]
fn tail_call_forwards_structure_arguments() {
    let source = "struct s { int a, b, c; }; struct s (*volatile next)(struct s, int);
        struct s turn(struct s s, int n) { if (!n) return s; return next((struct s){s.b, s.c, s.a + 1}, n - 1); }
        int main(void) { next = turn; return turn((struct s){1, 2, 3}, 30000).b; }";
    for convention in [Convention::Textbook, Convention::Register] {
        let config = Config { stack_memory: 0, ..Config::default() };
        let run = crate::run_with_config(
            &build_source(source, &create_options(convention, true)),
            config,
        );
        assert_eq!(run.stop, Stop::Halt { status: 10002 }, "{convention}");
    }
}

#[test]
fn static_convention_reports_recursion_cycle() {
    let source = "int b(int);\nint a(int n) { return b(n); }\nint c(int n) { return a(n); }\n\
                  int b(int n) { return n ? c(n - 1) : 0; }\nint main(void) { return a(1); }";
    insta::assert_snapshot!(
        build_text(source, &create_options(Convention::Static, true)).unwrap_err()
    );
}

#[test]
fn static_convention_aborts_on_indirect_reentry() {
    let source = |depth| {
        format!("int f(int); int (*volatile p)(int) = f; int f(int n) {{ return n ? p(n - 1) + 1 : 5; }}
                 int main(void) {{ p(0); return p({depth}); }}")
    };
    assert_exits(&source(0), &create_options(Convention::Static, true), 5);
    let run = run_program(&build_source(&source(1), &create_options(Convention::Static, true)));
    assert_eq!(run.stop, Stop::Abort);
    assert!(run.machine.abort_message().unwrap().contains("`f` was re-entered"));
}
