//! Tests of the front end's diagnostics. The cases in `cli/tests/cases/c/` test the behaviour of
//! valid programs.

mod limits;
mod messages;

use super::{Dynamic, Nonlocal, Options, compile};
use crate::diagnostic::Diagnostics;
use crate::ir::Function;
use crate::source::SourceMap;

/// Compiles `text`, and verifies the IR if compilation succeeds.
fn compile_with(text: &str, options: &Options) -> (SourceMap, Diagnostics) {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("test.c", text);
    let module = compile(&mut sources, file, options, &mut diagnostics);
    assert_eq!(module.is_none(), diagnostics.has_errors());
    for function in module.iter().flat_map(|module| &module.functions) {
        assert_eq!(function.verify(), Ok(()), "{text}");
    }
    (sources, diagnostics)
}

/// Returns the diagnostics for `text`, each as `Severity: message`.
fn collect_messages(text: &str) -> Vec<String> {
    let (_, diagnostics) = compile_with(text, &Options::default());
    diagnostics
        .iter()
        .map(|diagnostic| format!("{:?}: {}", diagnostic.severity, diagnostic.message))
        .collect()
}

fn render_diagnostics(text: &str) -> String {
    let (sources, diagnostics) = compile_with(text, &Options::default());
    diagnostics.render(&sources, false)
}

#[test]
fn parser_recovers_and_reports_each_error_once() {
    insta::assert_snapshot!(render_diagnostics(include_str!("sources/errors.c")));
}

#[test]
fn warnings_cover_common_mistakes() {
    insta::assert_snapshot!(render_diagnostics(include_str!("sources/warnings.c")));
}

#[test]
fn diagnostics_explain_extension_errors() {
    insta::assert_snapshot!(render_diagnostics(include_str!("sources/extension_errors.c")));
}

#[test]
fn diagnostics_include_portability_hints() {
    let cases = [
        ("#include <stdint.h>\nuint8_t byte;", "use `uint_least8_t`"),
        ("#include <stdint.h>\nint64_t wide;", "use `int32_t`"),
        ("unsigned long long wide;", "use `long`"),
        ("long wide = 1uLL;", "wide = 1uL;"),
        ("int f(void) { return 0; }\ntwice(n) int n; { return n; }", "int twice(n)"),
        ("int f(void) { return 0; }\nstatic *pointer;", "static int *pointer"),
        ("#include <iostream>", "that is C++"),
        ("int f(void) { return fopen(\"a\", \"r\"); }", "has no files"),
        ("#define N 10;\nint a[N];", "ends in `;`"),
        ("void f(long x) { printf(\"%5lld\", x); }", "takes `%5ld`"),
        ("void f(long x) { printf(\"%lu\", sizeof x); }", "`%zu`"),
    ];
    for (source, hint) in cases {
        assert!(render_diagnostics(source).contains(hint), "{}", render_diagnostics(source));
    }
}

#[test]
fn diagnostics_explain_common_beginner_errors() {
    let cases = [
        ("#define N = 5\nint a[N];", "has no `=`"),
        ("int f(int a) { return (a and a); }", "write `&&`"),
        ("void swap(int &a);", "C has no references"),
        ("int[] a = {1};", "the brackets follow the name"),
        ("void f(void) { [[maybe_unused]] int x; }", "an attribute is written"),
        ("int a[2]; void f(void) { a = {1, 2}; }", "where the variable is declared"),
        ("int f(void);\n{ return 1; }", "no `;` before its body"),
        ("int f(int a) { return a ?: 1; }", "write `a ? a : b`"),
        ("struct s { int x = 0; };", "cannot have a default value"),
        ("void f(int a[][]);", "only the first length"),
        ("void f(void) { const int n = 3; int a[n] = {0}; }", "use `#define` or `enum`"),
        ("void f(const int n) { switch (n) { case n:; } }", "use `#define` or `enum`"),
        ("float f(float x) { return x ^ 2; }", "use `pow`"),
        ("float f(float x) { return x % 2; }", "use `fmod`"),
        ("char *f(char *s) { return s + \"!\"; }", "`strcat`"),
        ("struct s { int x; } a; int f(void) { return a == a; }", "compare the members"),
        ("int a[3], n = a.length;", "sizeof a / sizeof a[0]"),
        ("int *p = nullptr;", "`NULL`"),
        ("ssize_t n;", "#include <sys/types.h>"),
        ("void f(int a) { if (a) {} elif (a) {} }", "write `else if`"),
    ];
    for (source, hint) in cases {
        assert!(render_diagnostics(source).contains(hint), "{}", render_diagnostics(source));
    }
}

#[test]
fn runtime_library_compiles_without_warnings() {
    for member in crate::runtime::MEMBERS.iter().filter(|member| member.path.ends_with(".c")) {
        assert_eq!(collect_messages(member.text), [""; 0], "{}", member.path);
    }
}

/// Deletes, duplicates, replaces and swaps words in a source that uses every construct.
#[test]
fn compiler_does_not_panic_on_mutated_sources() {
    let source = include_str!("sources/all_constructs.c");
    assert_eq!(collect_messages(source), [""; 0]);
    let words: Vec<_> =
        source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted_count = 0;
    for iteration in 0..400 {
        let mut words = words.clone();
        for _ in 0..rng.usize(1..3) {
            let (a, b) = (rng.usize(..words.len()), rng.usize(..words.len()));
            match rng.u8(..4) {
                0 => _ = words.remove(a),
                1 => words.insert(a, words[b]),
                2 => words[a] = words[b],
                _ => words.swap(a, b),
            }
        }
        let alternative =
            Options { nonlocal: Nonlocal::Display, dynamic: Dynamic::Deep, ..Options::default() };
        let (sources, diagnostics) = compile_with(
            &words.concat(),
            &if iteration % 2 == 0 { alternative } else { Options::default() },
        );
        diagnostics.render(&sources, false);
        accepted_count += usize::from(!diagnostics.has_errors());
    }
    assert!(accepted_count > 10, "only {accepted_count} reached lowering");
}

/// Compiles `text`, and returns the `-S` comments on its instructions.
fn collect_notes(text: &str, options: &Options) -> Vec<String> {
    let mut sources = SourceMap::new();
    let file = sources.add("test.c", text);
    let module = compile(&mut sources, file, options, &mut Diagnostics::new()).unwrap();
    let function_notes = |function: &Function| -> Vec<_> {
        function
            .insts()
            .filter_map(|inst| Some(function.notes[inst.origin.note?.index()].clone()))
            .collect()
    };
    let mut notes: Vec<_> = module.functions.iter().flat_map(function_notes).collect();
    notes.dedup();
    notes
}

#[test]
fn lowering_annotates_each_scheme() {
    let text = "
        __dynamic int d;
        void f(__by_name int n, __by_value_result int v) { __dynamic int d = n; v = d; }
        void outer(int a) {
            void middle(void) { int inner(void) { return a; } inner(); }
            middle();
            f(a + 1, a);
        }";
    let alternative =
        Options { nonlocal: Nonlocal::Display, dynamic: Dynamic::Deep, ..Options::default() };
    insta::assert_snapshot!(
        [Options::default(), alternative]
            .map(|options| collect_notes(text, &options).join("\n"))
            .join("\n\n")
    );
}

#[test]
fn lowering_adds_no_code_for_functions_without_captures() {
    let text =
        "int f(int a) { int twice(int x) { return 2 * x; } int (*p)(int) = twice; return p(a); }";
    let display = Options { nonlocal: Nonlocal::Display, ..Options::default() };
    assert_eq!(
        [collect_notes(text, &Options::default()), collect_notes(text, &display)].concat(),
        [""; 0]
    );
}
