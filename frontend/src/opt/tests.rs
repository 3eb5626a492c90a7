//! Checks that each pass applies, by inspecting the IR of a small function `f`. The C test cases
//! and the fuzzer check that optimized programs compute correct results.

use proptest::prelude::*;

use super::analysis::Interval;
use crate::ir::{BinaryOp, Cond};

/// Returns the optimized IR of the function `f` in `source`, as text.
fn dump_optimized(source: &str) -> String {
    let mut module = crate::c::compile_for_test(source);
    super::optimize_module(&mut module);
    let text = module.to_string();
    let (_, body) = text.split_once("function @f(").expect("the source defines f");
    body.split("function @").next().unwrap_or(body).to_owned()
}

#[track_caller]
fn assert_counts(source: &str, expected: &[(&str, usize)]) {
    let text = dump_optimized(source);
    for &(pattern, count) in expected {
        assert_eq!(text.matches(pattern).count(), count, "`{pattern}` in:\n{text}");
    }
}

/// Returns the optimized IR of `f`, starting at its first loop header.
fn dump_first_loop(source: &str) -> String {
    let text = dump_optimized(source);
    text.split_once("):\n").expect("a block has parameters").1.to_owned()
}

#[test]
fn mem2reg_promotes_locals_and_small_structures() {
    let source = "struct p { int x, y, z; };
        int f(int a) { struct p s = {a, 2, 3}, t = s; int *q = &t.y; return t.x + *q; }";
    assert_counts(source, &[("slot", 1), ("load", 0), ("add t0, 2", 1)]);
}

#[test]
fn mem2reg_skips_volatile_and_escaping_locals() {
    assert_counts("int f(void) { volatile int v = 1; return v + v; }", &[("load.volatile", 2)]);
    assert_counts("void g(int *); int f(void) { int v = 1; g(&v); return v; }", &[("load", 1)]);
}

#[test]
fn gvn_propagates_constants_through_branches_and_helpers() {
    let source = "long f(void) { long a = 1000; float b = 2.5; if (a > 5) a *= a; return a * b; }";
    assert_counts(source, &[("call", 0), ("if", 0), ("return 9632:38", 1)]);
}

#[test]
fn dce_keeps_division_by_zero() {
    assert_counts("void f(int a) { int zero = 0; a / zero; }", &[("sdiv", 1)]);
}

#[test]
fn gvn_reuses_common_subexpressions_and_loads() {
    let source = "int a[9], b[9]; int f(int i, int k) { b[i] = a[i] * k; return a[i] * k; }";
    assert_counts(source, &[("mul", 1), ("load", 1)]);
    assert_counts("int f(int *p, int *q) { int x = *p; *q = 0; return x + *p; }", &[("load", 2)]);
}

#[test]
fn gvn_computes_remainder_from_quotient() {
    assert_counts("int f(int n) { return n % 10 + n / 10; }", &[("srem", 0), ("sdiv", 1)]);
}

#[test]
fn helper_folding_expands_scaling_by_powers_of_two() {
    assert_counts("long f(long n) { return n % 2 ? n * 4 : n / 2; }", &[("call", 0)]);
}

#[test]
fn dce_removes_dead_cycles() {
    assert_counts("void f(int n) { for (int x = 1; n; n--) x *= n; }", &[("mul", 0)]);
}

#[test]
fn simplify_cfg_folds_branch_on_trivial_parameter() {
    let source = "int g(int);
        int f(int a) { int x; if (a) x = 1, g(1); else x = 1, g(2); if (!x) g(3); return g(a); }";
    assert_counts(source, &[("if", 1), ("call", 3)]);
}

#[test]
fn jump_threading_bypasses_result_of_inlined_predicate() {
    let source = "static int both(int a, int b) { return a && b; }
        void g(void); void f(int a, int b) { if (both(a, b)) g(); }";
    assert_counts(source, &[("@both", 0), ("if", 2), ("):", 0)]);
}

#[test]
fn inliner_skips_callee_that_may_abort() {
    let source =
        "int ratio(int a, int b) { return a / b; } int f(int a) { return ratio(1, a) + 1; }";
    assert_counts(source, &[("call @ratio", 1)]);
}

#[test]
fn tail_recursion_eliminates_only_tail_calls() {
    assert_counts("int f(int a, int b) { return b ? f(b, a % b) : a; }", &[("call", 0)]);
    assert_counts("int f(int n) { return 1 + f(n + 1); }", &[("call", 1)]);
    assert_counts("int f(int *p) { int x = *p; return x ? f(&x) : 0; }", &[("call", 1)]);
}

#[test]
fn loop_rotation_leaves_one_exit_test_against_zero() {
    let source = "void g(int); void f(int n) { for (int i = 0; i < n; i++) g(i); }";
    let body = dump_first_loop(source);
    assert_eq!(body.matches(", 0 then").count(), 1, "{body}");
    assert!(!body.contains("jump") && !body.contains("neg"), "{body}");
}

#[test]
fn range_propagation_folds_comparison_and_signed_division() {
    let source = "int f(int a) { a &= 255; return a < 300 ? a / 7 : -1; }";
    assert_counts(source, &[("if", 0), ("udiv", 1)]);
}

#[test]
fn compare_lowering_skips_comparison_that_may_overflow() {
    assert_counts("int f(int a, int b) { return a < b; }", &[("lt t0, t1", 1)]);
}

#[test]
fn licm_hoists_load_unless_a_store_may_alias() {
    let source = "int k, a[9]; void f(int *p) { for (int i = 0; i < 9; i++) TARGET[i] = k * k; }";
    assert!(!dump_first_loop(&source.replace("TARGET", "a")).contains("mul"));
    assert!(dump_first_loop(&source.replace("TARGET", "p")).contains("mul"));
}

#[test]
fn licm_hoists_global_loop_bound() {
    let body =
        dump_first_loop("int n, a[9]; void f(void) { for (int i = 0; i < n - 1; i++) a[i] = 0; }");
    assert!(body.contains(", 0 then") && !body.contains("load"), "{body}");
}

#[test]
fn reassociate_groups_invariant_index_terms() {
    let body =
        dump_first_loop("int a[9]; void f(int k) { for (int i = 0; i < 3; i++) a[i + k] = 0; }");
    assert!(!body.contains("@a"), "{body}");
}

#[test]
fn sink_moves_increment_after_last_use() {
    let body = dump_first_loop("void f(int *p, int n) { do *p++ = 0; while (--n); }");
    assert!(body.trim_start().starts_with("store"), "{body}");
}

/// Generates an interval and one of its members, biased toward zero and the overflow boundary.
fn interval_with_member() -> impl Strategy<Value = (Interval, u16)> {
    let word =
        prop_oneof![-20..20_i16, (-3..3_i16).prop_map(|n| i16::MIN.wrapping_add(n)), any::<i16>()];
    [word.clone(), word.clone(), word].prop_map(|mut words| {
        words.sort_unstable();
        (Interval::new(words[0].into(), words[2].into()), words[1].cast_unsigned())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn interval_contains_every_result((a, x) in interval_with_member(), (b, y) in interval_with_member()) {
        use {BinaryOp::*, Cond::*};
        let contains = |interval: Interval, word| interval.union(Interval::from_word(word)) == interval;
        for op in [Add, Sub, Mul, SDiv, SRem, UDiv, URem, And, Or, Xor, Shl, UShr, SShr] {
            prop_assert!(op.evaluate(x, y).is_none_or(|word| contains(a.apply_binary(op, b), word)), "{op:?}");
        }
        for cond in [Eq, Ne, Lt, Le, Gt, Ge, ULt, ULe, UGt, UGe] {
            prop_assert_ne!(a.decide_comparison(cond, b), Some(!cond.evaluate(x, y)));
            if cond.evaluate(x, y) {
                prop_assert!(a.constrain(cond, b).is_some_and(|interval| contains(interval, x)), "{cond:?}");
            }
        }
    }
}
