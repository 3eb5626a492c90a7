//! Tests of the preprocessor's output and diagnostics.

use std::fs;

use crate::c::{Options, preprocess};
use crate::diagnostic::Diagnostics;
use crate::source::SourceMap;

/// Returns the preprocessed `text` with whitespace collapsed, or its error messages.
fn preprocess_text(path: &std::path::Path, text: &str, options: &Options) -> String {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add(path, text);
    match preprocess(&mut sources, file, options, &mut diagnostics) {
        Some(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        None => diagnostics.iter().map(|error| &*error.message).collect::<Vec<_>>().join("; "),
    }
}

#[track_caller]
fn assert_output(text: &str, expected: &str) {
    assert_eq!(preprocess_text("main.c".as_ref(), text, &Options::default()), expected);
}

#[test]
fn expansion_does_not_recurse() {
    assert_output("#define a a b\n#define b a\na b", "a a a b");
    assert_output("#define id(x) x\n#define loop id(loop)\nid(id)(1) loop", "id(1) loop");
    assert_output("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g");
}

#[test]
fn expansion_reads_arguments_past_its_replacement() {
    assert_output(
        "#define twice(x) x x\n#define open twice(\nopen 1) twice\n(\n2\n) twice;",
        "1 1 2 2 twice;",
    );
    assert_output(
        "#define none()\n#define later(m) m none()\n#define again(x) x\n#define f() 1\nlater(f)() again(later(f)())",
        "f() 1",
    );
}

#[test]
fn stringize_preserves_spelling() {
    let quote = "#define q(x) #x\n#define expand(x) q(x)\n#define N 4\n";
    assert_output(
        &format!(r#"{quote}q( a  +  "b\n" '\'' ) q(N) expand(N) q()"#),
        r#""a + \"b\\n\" '\\''" "N" "4" """#,
    );
}

#[test]
fn paste_accepts_empty_operands() {
    assert_output(
        "#define j(a,b,c) [a##b##c]\nj(1,2,3) j(,4,5) j(6,,7) j(,,) j(x y,,z w) j(<,<,=)",
        "[123] [45] [67] [] [x yz w] [<<=]",
    );
    assert_output("#define AB 1\n#define A no\n#define j(a,b) a##b\nj(A,B)", "1");
    assert_output("#define j(a,b) a##b\nj(+,-)", "`##` produces `+-`, which is not one token");
}

#[test]
fn variadic_macro_collects_remaining_arguments() {
    assert_output(
        "#define p(f, ...) g(f, ##__VA_ARGS__) #__VA_ARGS__\np(1) p(1, (2,3), 4)",
        r#"g(1) "" g(1,(2,3), 4) "(2,3), 4""#,
    );
    assert_output("#define p(rest...) [rest]\np() p(1,2)", "[] [1,2]");
    assert_output("#define p(a, b) a\np(1)", "the macro `p` takes 2 arguments, not 1");
}

#[test]
fn condition_follows_c_evaluation_rules() {
    let true_conditions = [
        "-1 < 0 && !(-1 < 0u)",
        "1 || 1 / 0",
        "(0 ? 1 / 0 : 2) == 2",
        "defined __LC3__ && !defined(nothing) && nothing == 0",
        "'a' + 0x10 == 0161 && 1 << 40 > 0 && -7 / 2 == -3 && -8 >> 1 == -4",
        "__LINE__ == 1",
    ];
    for condition in true_conditions {
        assert_output(&format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes");
    }
    assert_output(
        "#if 0\n#if (\ndon't\n#else\n#bad\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif",
        "a",
    );
    assert_output(
        "#if 1 +\n#endif\n#else\n#if 1",
        "expected a value in this condition; `#else` without `#if`; this conditional has no `#endif`",
    );
}

#[test]
fn pop_macro_restores_the_pushed_definition() {
    let (push, pop) = ("#pragma push_macro(\"A\")\n", "#pragma pop_macro(\"A\")\n");
    assert_output(
        &format!("{push}#define A 1\n{push}#undef A\nA\n{pop}A\n{pop}A\n{pop}A"),
        "A 1 A A",
    );
    assert_output("#pragma push_macro(A)", "expected `push_macro(\"NAME\")`");
}

#[test]
fn pragma_operator_takes_effect_in_output_order() {
    let macros = "#define quote(x) #x\n#define pragma(x) _Pragma(quote(x))\n\
                  #define swap(a, b) b a\n#define drop(x)\n#define A 1\n\
                  pragma(push_macro(\"A\"))\n#undef A\n";
    assert_output(&format!("{macros}A pragma(pop_macro(\"A\")) A"), "A 1");
    assert_output(&format!("{macros}swap(pragma(pop_macro(\"A\")), A) A"), "A 1");
    assert_output(&format!("{macros}drop(pragma(pop_macro(\"A\"))) A"), "A");
    assert_output("_Pragma(once)", "the operand of `_Pragma` must be one string literal");
}

#[test]
fn predefined_macro_can_be_tested_undefined_and_redefined() {
    assert_output(
        "#if defined __INT_MAX__ && !defined __GNUC__\n__SIZE_TYPE__\n#endif",
        "unsigned int",
    );
    assert_output("#undef __INT_MAX__\n#ifndef __INT_MAX__\n__INT_MAX__\n#endif", "__INT_MAX__");
    assert_output(
        "#define __INT_MAX__ 7\n#define j(a, b) a##b\n__INT_MAX__ j(__CHAR, _BIT__)",
        "7 16",
    );
    assert_output(
        "__INT8_TYPE__ __LONG_LONG_MAX__ ____ __",
        "__INT8_TYPE__ __LONG_LONG_MAX__ ____ __",
    );
}

#[test]
fn elifdef_ends_a_skipped_group() {
    assert_output("#if 0\na\n#elifdef __LC3__\nb\n#else\nc\n#endif", "b");
    assert_output("#if 0\na\n#elifndef __LC3__\nb\n#elifndef B\nc\n#endif", "c");
}

#[test]
fn lexer_splices_lines_before_tokenizing() {
    assert_output("#def\\\nine A 1 \\ \n+ 2 // gone \\\ngone\nA __LINE__", "1 + 2 5");
    assert_output("// \u{FFFD}\\\nkept", "kept");
    assert_output("#line 40 \"x.c\"\n__LINE__ __FILE__", "40 \"x.c\"");
}

#[test]
fn format_tokens_separates_tokens_that_would_merge() {
    assert_output(
        "#define m -\n#define e(x) x\n-m e(a)e(b) e(/)e(*) e(1)e(.) %:",
        "- - a b / * 1 . #",
    );
}

#[test]
fn include_searches_local_then_include_dirs_then_built_in() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("lib")).unwrap();
    let files = [
        ("a.h", "#pragma once\nbeside"),
        ("lib/a.h", "library"),
        ("lib/B.h", "#include \"../a.h\"\nb"),
    ];
    for (name, text) in files {
        fs::write(directory.path().join(name), text).unwrap();
    }
    let options = Options {
        include_dirs: vec![directory.path().join("lib")],
        defines: vec!["HEADER=<a.h>".into(), "ONE".into()],
        ..Options::default()
    };
    let text = "#include \"a.h\"\n#include HEADER\n#include \"lib\\b.h\"\n#include \"StdBool.h\"\nbool ONE";
    assert_eq!(
        preprocess_text(&directory.path().join("main.c"), text, &options),
        "beside library b _Bool 1"
    );
}

#[test]
fn include_rejects_unbounded_recursion() {
    let directory = tempfile::tempdir().unwrap();
    let (path, text) = (directory.path().join("a.h"), "#include \"a.h\"\n#include \"a.h\"\n");
    fs::write(&path, text).unwrap();
    assert_eq!(
        preprocess_text(&path, text, &Options::default()),
        "`#include` nests deeper than the limit of 200"
    );
}

#[test]
fn expansion_rejects_exponential_growth() {
    let text = format!(
        "#define j(x) x##x\n#define twice(x) j(x)\n{}a{}",
        "twice(".repeat(40),
        ")".repeat(40)
    );
    assert_output(&text, "the source expands to more than the limit of 4000000 tokens");
}
