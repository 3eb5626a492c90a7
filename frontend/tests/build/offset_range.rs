//! Code, frames and data that are out of range of the ISA's offset fields.

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{Options, build_text};

use crate::{assert_exits, iter_optimization_levels};

fn generate_lines(count: u16, line: impl Fn(u16) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn layout_relaxes_branches_and_calls_in_long_function() {
    // Six values are live throughout, so some far branch has no scratch register.
    let body = generate_lines(150, |n| {
        format!(
            "if (v == {}) goto out; a += b ^ {}; b += c; c += d; d += e; e += a;\n",
            1000 + n,
            n * 37
        )
    });
    let source = format!(
        "volatile int v; int near(int n) {{ return n + v + v + v + v + v + v + v + v + v + v; }}
         int main(void) {{
             int a = v + 1, b = v + 2, c = v + 3, d = v + 4, e = v + 5;
             for (int i = v; i < 3; i++) {{ {body} if (i == 1) v = 1100; }}
         out:
             v = 0;
             return near(a + b + c + d + e);
         }}"
    );
    let [mut a, mut b, mut c, mut d, mut e] = [1, 2, 3, 4, 5].map(std::num::Wrapping::<u16>);
    for n in (0..150).chain(0..150).chain(0..100) {
        a += b ^ std::num::Wrapping(n * 37);
        (b, c, d, e) = (b + c, c + d, d + e, e + a);
    }
    iter_optimization_levels(&Convention::ALL)
        .for_each(|options| assert_exits(&source, &options, (a + b + c + d + e).0));
}

#[test]
fn emitter_addresses_frame_beyond_offset_range() {
    let declarations = generate_lines(90, |n| format!("int x{n} = get({n});"));
    let (terms, params) =
        (generate_lines(90, |n| format!("+ x{n}")), generate_lines(40, |n| format!(", int p{n}")));
    let (passed, used) = (
        generate_lines(40, |n| format!(", x{n}")),
        generate_lines(40, |n| format!("+ p{n} * {n}")),
    );
    let source = format!(
        "volatile int one = 1; int get(int n) {{ int pad[300]; pad[one] = n; return pad[one]; }}
         int many(int first {params}) {{ return first {used}; }}
         int main(void) {{ int big[2000]; {declarations} big[one + 1998] = many(3 {passed}); return big[1999] {terms}; }}"
    );
    let expected = 3 + (0..40).map(|n| n * n).sum::<u16>() + (0..90).sum::<u16>();
    iter_optimization_levels(&Convention::ALL)
        .for_each(|options| assert_exits(&source, &options, expected));
}

#[test]
fn allocator_spills_variables_beyond_tracking_limit() {
    let declarations = generate_lines(200, |n| format!("int x{n} = v + {n};"));
    let updates = generate_lines(200, |n| format!("if (x{n} & 1) x{n} += x{};", (n + 1) % 200));
    let terms = generate_lines(200, |n| format!("^ x{n}"));
    let source = format!(
        "volatile int v; int main(void) {{ {declarations} for (int i = v; i < 3; i++) {{ {updates} }} return 0 {terms}; }}"
    );
    let mut x: Vec<u16> = (0..200).collect();
    for n in (0..600).map(|step| step % 200) {
        x[n] += (x[n] & 1) * x[(n + 1) % 200];
    }
    assert_exits(&source, &Options::default(), x.into_iter().fold(0, |a, b| a ^ b));
}

#[test]
fn layout_keeps_long_jump_table_with_its_label() {
    let cases = generate_lines(400, |n| format!("case {n}: v += {}; break;", 100 + n));
    let source = format!(
        "volatile int v = 321; int main(void) {{ switch (v) {{ {cases} }} return v + 1000; }}"
    );
    iter_optimization_levels(&[Convention::Textbook])
        .for_each(|options| assert_exits(&source, &options, 1742));
}

#[test]
fn emitter_addresses_globals_outside_small_data_area() {
    let (declarations, increments) = (
        generate_lines(200, |n| format!("int g{n} = {n};")),
        generate_lines(200, |n| format!("g{n} += 2;")),
    );
    let source = format!(
        "int data[20000], more[20000]; {declarations} void bump(void) {{ {increments} more[19999] = g199; }}
         int main(void) {{ bump(); return more[19999] + data[19999] {}; }}",
        generate_lines(200, |n| format!("+ g{n}"))
    );
    iter_optimization_levels(&[Convention::Textbook])
        .for_each(|options| assert_exits(&source, &options, 201 + 400 + (0..200).sum::<u16>()));
}

#[test]
fn size_error_names_largest_symbols() {
    let error =
        build_text("int a[30000], b[25000]; int main(void) { return 0; }", &Options::default())
            .unwrap_err();
    assert!(
        error.contains("too large for memory")
            && error.contains("`a` (30000 words), `b` (25000 words)"),
        "{error}"
    );
}
