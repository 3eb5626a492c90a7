//! Object files and linker diagnostics.

use std::assert_matches;

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{self, BuildOutput, Input, Object, ObjectError, Options};
use lc3_frontend::c::Dynamic;
use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::SourceMap;
use lc3_interp::Stop;

use crate::{create_options, run_program};

fn compile_to_bytes(name: &str, source: &str, options: &Options) -> Vec<u8> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add(name, source);
    build::compile_object(file, options, &mut sources, &mut diagnostics).unwrap().to_bytes()
}

/// Links `files`. Each C file is first compiled to an object with its own options.
pub(crate) fn link_with_options(files: &[(&str, &str, &Options)]) -> Result<BuildOutput, String> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let inputs = files.iter().map(|&(name, text, options)| match name.strip_suffix(".c") {
        Some(stem) => Input::Object(
            format!("{stem}.o").into(),
            Object::from_bytes(&compile_to_bytes(name, text, options)).unwrap(),
        ),
        None => Input::Assembly(sources.add(name, text)),
    });
    let inputs = inputs.collect();
    build::build_program(inputs, &Options::default(), &mut sources, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(&sources, false))
}

fn link_files(files: &[(&str, &str)]) -> Result<BuildOutput, String> {
    let options = Options::default();
    link_with_options(&files.iter().map(|&(name, text)| (name, text, &options)).collect::<Vec<_>>())
}

#[test]
fn linker_uses_object_convention_and_mixes_optimization_levels() {
    let a = "struct s { int a, b, c; }; struct s make(long, int); int shared; static int own = 1;
             int main(void) { shared = 4; struct s s = make(70000, 2); return s.a + s.b + s.c + own; }";
    let b = "struct s { int a, b, c; }; int shared; static int own = 30;
             struct s make(long n, int k) { return (struct s){n / 1000, k * shared, own}; }";
    for convention in Convention::ALL {
        let built = link_with_options(&[
            ("a.c", a, &create_options(convention, false)),
            ("b.c", b, &create_options(convention, true)),
        ])
        .unwrap();
        assert_eq!(run_program(&built).stop, Stop::Halt { status: 109 });
        assert!(
            built.debug.functions.iter().any(|f| f.name == "make" && f.convention == convention)
        );
    }
}

#[test]
fn linker_separates_library_and_user_namespaces() {
    let source =
        "#include <stdlib.h>\nint isdigit(int c) { return 0; } int isspace(int c) { return 1; }
                  int main(void) { return atoi(\" 42\") + isdigit('1'); }";
    assert_eq!(
        run_program(&link_files(&[("a.c", source), ("b.asm", "atoi RET")]).unwrap()).stop,
        Stop::Halt { status: 42 }
    );
}

#[test]
fn linker_omits_unreferenced_library_members() {
    let built =
        link_files(&[("a.c", "#include <stdio.h>\nint main(void) { printf(\"%d\", getchar()); }")])
            .unwrap();
    for absent in ["__fadd", "__print_float", "sprintf", "malloc", "__stack_grow"] {
        assert_eq!(built.assembly.symbols.address(absent), None, "{absent}");
    }
}

#[test]
fn linker_errors_show_both_locations() {
    let main = "int main(void) { return 0; }";
    let cases: [&[(&str, &str)]; 11] = [
        &[
            ("a.c", "int total(void);\nint main(void) {\n    return total();\n}"),
            ("b.c", "int totals(void) { return 1; }"),
        ],
        &[("a.c", main), ("b.c", main)],
        &[("a.c", "int n = 1;\nint main(void) { return n; }"), ("b.c", "int n = 2;")],
        &[
            ("a.c", "int f(int);\nint main(void) { return f(1); }"),
            ("b.c", "int f(long n) { return n; }"),
        ],
        &[
            ("a.c", "int f();\nint main(void) { return f(1, 2); }"),
            ("b.c", "int f(int n) { return n; }"),
        ],
        &[("a.c", "int f(void);\nint main(void) { return f(); }"), ("b.c", "int f = 3;")],
        &[("a.c", "int f(void) { return 1; }")],
        &[("a.c", main), ("b.asm", "JSR missing")],
        &[("a.c", main), ("b.asm", "main RET")],
        &[("a.c", main), ("b.asm", ".ORIG x4000\n.FILL 1\n.END")],
        &[("a.c", main), ("b.asm", ".ORIG x3000\nRET\n.END\n.ORIG x4000\n.FILL 1\n.END")],
    ];
    let mut errors = cases.map(|files| link_files(files).unwrap_err()).join("\n");
    let (textbook, register) = (Options::default(), create_options(Convention::Register, true));
    errors +=
        &link_with_options(&[("a.c", main, &textbook), ("b.c", "int n;", &register)]).unwrap_err();
    insta::assert_snapshot!(errors);
}

/// Links a file that declares and uses `v` with one that defines it, in both orders.
fn link_variable(declaration: &str, definition: &str) -> [Result<BuildOutput, String>; 2] {
    let user = format!("{declaration};\nint main(void) {{ return *(volatile int *)&v; }}");
    let files = [("a.c", &*user), ("b.c", &format!("{definition};"))];
    [link_files(&files), link_files(&[files[1], files[0]])]
}

#[test]
fn linker_rejects_incompatible_variable_declarations() {
    let cases = [
        ("extern long v", "int v = 1"),
        ("extern float v", "long v = 1"),
        ("extern _Bool v", "int v = 2"),
        ("extern int *v", "int v[1]"),
        ("extern int v[]", "int *v"),
        ("extern long *v", "int *v"),
        ("extern int v[4]", "int v[3]"),
        ("extern int v[][2]", "int v[2][3]"),
        ("extern struct s v", "int v"),
        ("extern struct { int x, y; } v", "struct { int y, x; } v"),
        ("extern struct { int x : 3; } v", "struct { int x : 4; } v"),
        ("extern struct s { struct s *s; long n; } *v", "struct s { struct s *s; float n; } *v"),
        ("extern int (*v)(int)", "int (*v)(__by_reference int)"),
        ("extern int (*v[])(__by_name int)", "int (*v[2])()"),
        ("__attribute__((weak)) extern long v", "int v"),
        ("int v", "long v"),
        ("float v[1]", "long v[2] = {1}"),
        ("extern __dynamic long v", "__dynamic int v = 1"),
        ("extern int v", "__dynamic int v = 1"),
        ("int v", "__dynamic int v = 1"),
        ("extern __dynamic int v", "int v = 1"),
    ];
    for (declaration, definition) in cases {
        for errors in link_variable(declaration, definition).map(Result::err) {
            let errors = errors.unwrap_or_else(|| panic!("{declaration} links with {definition}"));
            assert!(
                errors.contains("`v` is declared as") && errors.contains("defined here"),
                "{errors}"
            );
        }
    }
}

#[test]
fn linker_accepts_compatible_variable_declarations() {
    let list = "struct s { struct s *next; int (*f)(struct s); }";
    let cases = [
        ("extern int v[]", "int v[3] = {1}"),
        ("extern int v[][2]", "int v[3][2]"),
        ("extern int (*v)[]", "int (*v)[3]"),
        ("extern struct s v", "struct s { long n; } v"),
        ("extern struct s { long n; } *v", "struct s *v"),
        (&format!("extern {list} v"), &format!("{list} v")),
        ("extern union { int i; long l; } v", "union { long l; int i; } v"),
        ("struct s; extern int (*v)(struct s)", "struct s { long n; }; int (*v)(struct s)"),
        ("extern int (*v)()", "int (*v)(int, long)"),
        ("extern const unsigned v", "enum { A } v"),
        ("extern void *v", "long *v"),
        ("int v", "int v"),
        ("int v[]", "int v[3] = {1}"),
        ("extern __dynamic int v", "__dynamic int v"),
        ("__dynamic int v", "__dynamic int v"),
        ("__dynamic int v", "__dynamic int v = 1"),
    ];
    for (declaration, definition) in cases {
        for linked in link_variable(declaration, definition) {
            assert_eq!(linked.err(), None);
        }
    }
    let user = "extern long v; int main(void) { return v >> 16; }";
    let built = link_files(&[("a.c", user), ("b.asm", "v .FILL 1\n.FILL 2")]).unwrap();
    assert_eq!(run_program(&built).stop, Stop::Halt { status: 2 });
}

#[test]
fn linker_errors_name_dynamic_variable_not_cell() {
    let (shallow, mut deep) = (Options::default(), Options::default());
    deep.c.dynamic = Dynamic::Deep;
    let user = "extern __dynamic int d;\nint main(void) { return d; }";
    let definition = "__dynamic int d = 1;";
    let cases: [&[(&str, &str, &Options)]; 6] = [
        &[("a.c", user, &shallow), ("b.c", definition, &deep)],
        &[("a.c", user, &shallow), ("b.c", "int d;", &shallow)],
        &[("a.c", user, &shallow), ("b.asm", "d .FILL 1", &shallow)],
        &[("a.c", user, &shallow)],
        &[("a.c", user, &deep)],
        &[("a.c", user, &deep), ("b.c", definition, &deep), ("c.c", definition, &deep)],
    ];
    insta::assert_snapshot!(cases.map(|files| link_with_options(files).unwrap_err()).join("\n"));
}

#[test]
fn object_reader_rejects_corrupt_input() {
    let source = "int t[3] = {1}; long f(long n) { return n ? f(n - 1) * t[1] : 2; } int main(void) { return f(t[0]); }";
    let bytes = compile_to_bytes("a.c", source, &Options::default());
    assert_matches!(Object::from_bytes(b"\x30\x00"), Err(ObjectError::NotAnObject));
    assert_matches!(
        Object::from_bytes(b"lc3jit object, version 99\n{}"),
        Err(ObjectError::Version(_))
    );
    assert_matches!(Object::from_bytes(&bytes[..bytes.len() / 2]), Err(ObjectError::Corrupt(_)));

    let mut random = fastrand::Rng::with_seed(1);
    let digits: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
    for _ in 0..200 {
        let mut damaged = bytes.clone();
        damaged[digits[random.usize(..digits.len())]] ^= random.u8(1..8);
        assert!(Object::from_bytes(&damaged).is_err());
    }
}
