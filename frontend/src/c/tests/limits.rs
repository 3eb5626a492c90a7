//! Tests that each construct compiles within its limit, and produces one diagnostic when it exceeds
//! the limit.

use super::collect_messages;
use crate::c::limits::{MAX_EXPRESSION_HEIGHT, MAX_NESTING_DEPTH};

/// Source templates, in which the text between `«` and `»` is repeated.
const NESTED_TEMPLATES: [&str; 12] = [
    "int f(int x) { return «(»x«)»; }",
    "int f(int x) { return «- »x; }",
    "int f(int x) { return «(int)»x; }",
    "int f(int x) { return «f(»x«)»; }",
    "int f(int x) { return «x = »x; }",
    "int f(int *x) { return «x[»0«]»; }",
    "void f(int x) { «{»«}» }",
    "void f(int x) { «if (x) »x++; }",
    "void f(int x) { «while (x) »x--; }",
    "int «(»x«)»;",
    "int x = «{»1«}»;",
    "#if «(»1«)»\n#endif",
];

const CHAINED_TEMPLATES: [&str; 5] = [
    "int f(int x) { return x« + x»; }",
    "int f(int x) { return x« && x»; }",
    "int f(int x) { return «x++, »x; }",
    "int f(int x) { return «x ? 1 : »2; }",
    "int f(int x) { int g(void) { return x« | x»; } return g(); }",
];

fn expand_template(template: &str, count: usize) -> String {
    let parts = template.split(['«', '»']).enumerate();
    parts.map(|(index, part)| part.repeat(if index % 2 == 1 { count } else { 1 })).collect()
}

#[track_caller]
fn assert_exceeds_limit(text: &str) {
    let messages = collect_messages(text);
    assert!(
        matches!(&messages[..], [only] if only.contains("the limit of")),
        "{:.60}: {messages:?}",
        text
    );
}

#[test]
fn parser_limits_nesting_depth() {
    for template in NESTED_TEMPLATES {
        assert_eq!(
            collect_messages(&expand_template(template, MAX_NESTING_DEPTH - 10)),
            [""; 0],
            "{template}"
        );
        assert_exceeds_limit(&expand_template(template, MAX_NESTING_DEPTH + 1));
    }
}

#[test]
fn parser_limits_expression_height() {
    let height = usize::from(MAX_EXPRESSION_HEIGHT);
    for template in CHAINED_TEMPLATES {
        assert_eq!(
            collect_messages(&expand_template(template, height - 10)),
            [""; 0],
            "{template}"
        );
        assert_exceeds_limit(&expand_template(template, height + 1));
    }
}

#[test]
fn parser_accepts_long_else_if_chains_and_label_lists() {
    let cases: String = (0..20_000).map(|value| format!("case {value}: ")).collect();
    let text = format!(
        "int f(int x) {{ «if (x) return 1; else »switch (x) {cases} return 2; return 3; }}"
    );
    assert_eq!(collect_messages(&expand_template(&text, 20_000)), [""; 0]);
}

#[test]
fn compiler_limits_types_macros_and_generics() {
    assert_exceeds_limit(&expand_template("int «*»x;", 2000));
    assert_exceeds_limit(&expand_template("«struct { »int x;« } x;»", 2000));
    assert_exceeds_limit(&expand_template("#define m(x) x\n«m(»1«)»", 2000));
    let doubling: String =
        (0..40).map(|n| format!("typedef void (*t{})(t{n}, t{n});", n + 1)).collect();
    assert_exceeds_limit(&format!("typedef int t0; {doubling}"));
    assert_exceeds_limit("__generic(T) void f(T x) { f(&x); } void g(void) { f(1); }");
    assert_exceeds_limit(
        "__generic(T) void f(T x) { struct { T y; } z = {x}; f(z); } void g(void) { f(1); }",
    );
    assert_exceeds_limit(
        "__generic(T) struct s { T x; }; __generic(T) void f(T x) { struct s(T) y = {x}; f(y); }
        void g(void) { f(1); }",
    );
    assert_exceeds_limit("__generic(T) struct s { struct s(T *) *next; }; struct s(int) x;");
}

#[test]
fn checker_limits_total_string_size() {
    assert_exceeds_limit(&expand_template("#define S \"«x»\"\nchar *all[] = {«S, »};", 1100));
}

#[test]
fn checker_limits_total_generic_instance_tokens() {
    let callers = (0..1900).map(|n| format!("struct s{n} *p{n}; void g{n}(void) {{ f(p{n}); }}"));
    let generic = expand_template("__generic(T) void f(T x) { «;» }", 2200);
    assert_exceeds_limit(&(generic + &callers.collect::<String>()));
}

#[test]
fn lowering_limits_total_ir_values() {
    let uses = expand_template("«x; »", 8000);
    let nest = format!("void f(volatile int x) {{ «void g(void) {{ »{uses}«}} g(); »}}");
    assert_exceeds_limit(&expand_template(&nest, 300));
}
