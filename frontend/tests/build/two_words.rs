//! Compares `float` and `long` arithmetic, formatting and parsing with the host's.

use fastrand::Rng;
use lc3_frontend::build::Options;
use lc3_interp::{BufferConsole, Config, Machine, Stop};

use crate::{INSTRUCTION_BUDGET, build_source};

const SIGN_BIT: u32 = 1 << 31;

/// Boundary values: zero, the subnormal limits, one, the integer limits, the largest finite value,
/// infinity and NaN.
const BOUNDARY_VALUES: [u32; 12] = [
    0,
    1,
    0x007F_FFFF,
    0x0080_0000,
    0x3F7F_FFFF,
    0x3F80_0000,
    0x4B00_0000,
    0x4F00_0000,
    0x4F80_0000,
    0x7F7F_FFFF,
    0x7F80_0000,
    0x7FC0_0000,
];

/// Returns all pairs of boundary values, then `count` random pairs whose operands are independent,
/// nearly cancel, or round to a tie.
fn generate_operands(count: usize) -> Vec<[u32; 2]> {
    let mut rng = Rng::with_seed(6);
    let boundary_pairs = BOUNDARY_VALUES
        .into_iter()
        .flat_map(|a| BOUNDARY_VALUES.into_iter().flat_map(move |b| [[a, b], [a | SIGN_BIT, b]]));
    let mut pairs: Vec<_> = boundary_pairs.collect();
    pairs.extend((0..count).map(|_| {
        let a = rng.u32(..) & [!0, !0, 0x80FF_FFFF, 0xFFFF_F000][rng.usize(..4)];
        let flipped_bits =
            rng.u32(..) & [!0, 0x8000_00FF, 0x8FFF_FFFF, 0x8F80_0000][rng.usize(..4)];
        [a, a ^ flipped_bits]
    }));
    pairs
}

/// Runs the C code `body` with each line of `input` in the variable `line`, and returns its output.
fn run_per_line(body: &str, input: &str) -> String {
    let source = format!(
        r#"#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        union word {{ float real; long integer; unsigned long bits; }} a, b;
        void print_bits(long value) {{ printf("%lx\n", value); }}
        void print_float(float value) {{ print_bits(isnan(value) ? -1 : (union word){{value}}.integer); }}
        unsigned long parse_hex(char *text) {{
            unsigned long bits = 0;
            for (int i = 0; i < 8; i++) bits = bits << 4 | (text[i] & 15) + (text[i] > '9') * 9;
            return bits;
        }}
        int main(void) {{
            static char line[200];
            while (gets(line)) {{ {body} }}
        }}"#
    );
    let built = build_source(&source, &Options::default());
    let mut machine = Machine::boot(Config::default(), &built.assembly.image);
    let mut console = BufferConsole::new(input);
    assert_eq!(machine.run(&mut console, INSTRUCTION_BUDGET), Stop::Halt { status: 0 });
    String::from_utf8_lossy_owned(console.output)
}

fn format_bits(bits: u32) -> String {
    format!("{bits:x}")
}

fn format_float(value: f32) -> String {
    format_bits(if value.is_nan() { u32::MAX } else { value.to_bits() })
}

/// Asserts that each of `statements` prints the expected line for each of `pairs`, bound to `a` and
/// `b`.
fn assert_statements(
    statements: &[impl AsRef<str>],
    pairs: &[[u32; 2]],
    expected: impl Fn(u32, u32) -> Vec<String>,
) {
    let statements: Vec<_> = statements.iter().map(AsRef::as_ref).collect();
    let body = format!(
        "a.bits = parse_hex(line), b.bits = parse_hex(line + 8); {};",
        statements.join(";")
    );
    let input: String = pairs.iter().map(|[a, b]| format!("{a:08x}{b:08x}\n")).collect();
    let output = run_per_line(&body, &input);
    let mut lines = output.lines();
    for &[a, b] in pairs {
        for (statement, expected) in statements.iter().zip(expected(a, b)) {
            assert_eq!(lines.next(), Some(&*expected), "{statement} on {a:#x} and {b:#x}");
        }
    }
    assert_eq!(lines.next(), None);
}

#[test]
fn float_arithmetic_is_binary32() {
    let statements = [
        "print_float(a.real + b.real)",
        "print_float(a.real - b.real)",
        "print_float(a.real * b.real)",
        "print_float(a.real / b.real)",
        "print_float(sqrt(a.real))",
        "print_float(a.integer)",
        "print_float(b.bits)",
        "print_bits((long)a.real)",
        "print_bits((unsigned long)b.real)",
        "print_bits((a.real < b.real) + 2 * (a.real == b.real) + 4 * (a.real >= b.real))",
    ];
    assert_statements(&statements, &generate_operands(2000), |a, b| {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        let order = u32::from(x < y) + 2 * u32::from(x == y) + 4 * u32::from(x >= y);
        let floats = [x + y, x - y, x * y, x / y, x.sqrt(), a.cast_signed() as f32, b as f32];
        let integers = [(x as i32).cast_unsigned(), y as u32, order];
        floats.map(format_float).into_iter().chain(integers.map(format_bits)).collect()
    });
}

#[test]
fn long_scaling_matches_rust_for_every_power_of_two() {
    let pairs = generate_operands(40);
    for powers in [0..8, 8..16, 16..24, 24..31] {
        let statements = powers.clone().flat_map(|n| {
            let shifts = ["a.bits << N", "a.bits >> N", "a.integer >> N"];
            let divisions =
                ["a.integer / (1L << N)", "a.integer % (1L << N)", "a.bits % (1L << N)"];
            [shifts, divisions]
                .concat()
                .into_iter()
                .map(move |e| format!("print_bits({})", e.replace('N', &n.to_string())))
        });
        assert_statements(&statements.collect::<Vec<_>>(), &pairs[pairs.len() - 60..], |a, _| {
            let signed = a.cast_signed();
            let results = powers.clone().flat_map(|n| {
                let [shifted, quotient, remainder] =
                    [signed >> n, signed / (1 << n), signed % (1 << n)].map(i32::cast_unsigned);
                [a << n, a >> n, shifted, quotient, remainder, a % (1 << n)]
            });
            results.map(format_bits).collect()
        });
    }
}

#[test]
fn long_multiplication_and_division_match_rust() {
    const FACTORS: [u32; 7] = [0, 3, 5, 7, 10, 12, 1000];
    let constants = FACTORS.map(|factor| format!("print_bits(a.bits * {factor})"));
    let variables = ["a.bits * b.bits", "a.bits / (b.bits | 1)", "a.integer % ((int)b.bits | 1)"];
    let statements =
        [&constants[..], &variables.map(|expression| format!("print_bits({expression})"))].concat();
    assert_statements(&statements, &generate_operands(300), |a, b| {
        let remainder = a.cast_signed().wrapping_rem((b as i16 | 1).into()).cast_unsigned();
        let products = FACTORS.into_iter().chain([b]).map(|factor| a.wrapping_mul(factor));
        products.chain([a / (b | 1), remainder]).map(format_bits).collect()
    });
}

#[test]
fn printf_and_scanf_convert_binary() {
    let statements = [
        r#"printf("%lb\n", a.bits)"#,
        r#"printf("%#018b\n", (unsigned)b.bits | 1)"#,
        r#"sprintf(line, "%lb", b.bits), sscanf(line, "%lb", &a.bits), print_bits(a.bits)"#,
    ];
    assert_statements(&statements, &generate_operands(20), |a, b| {
        vec![format!("{a:b}"), format!("{:#018b}", b as u16 | 1), format_bits(b)]
    });
}

#[test]
fn printf_formats_floats_exactly() {
    let mut pairs = generate_operands(150);
    pairs.dedup_by_key(|pair| pair[0] & !SIGN_BIT);
    pairs.retain(|&[a, _]| f32::from_bits(a).is_finite());
    assert_statements(&[r#"printf("%.*f\n", (int)b.bits & 63, a.real)"#], &pairs, |a, b| {
        vec![format!("{:.*}", b as usize & 63, f32::from_bits(a))]
    });
}

#[test]
fn strtof_rounds_correctly_near_midpoints() {
    let mut lows: Vec<_> = generate_operands(30).into_iter().map(|[a, _]| a & !SIGN_BIT).collect();
    lows.dedup();
    let mut texts = Vec::new();
    for low in lows.into_iter().filter(|&low| low < f32::MAX.to_bits()) {
        let midpoint = f64::midpoint(f32::from_bits(low).into(), f32::from_bits(low + 1).into());
        texts.extend(
            [midpoint.next_down(), midpoint, midpoint.next_up()].map(|x| format!("{x:.150e}")),
        );
    }
    let output = run_per_line("print_float(strtof(line, 0));", &texts.join("\n"));
    let expected =
        texts.iter().map(|text| format_float(text.parse().expect("the text is a float")));
    assert_eq!(output.lines().collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn fma_remainder_and_nextafter_are_exact() {
    let statements = [
        "print_float(fma(a.real, b.real, -(a.real * b.real)))",
        "print_float(fma(a.real, 1.0000001, b.real))",
        "print_float(fma(a.real, b.real, a.real))",
        "print_float(remainder(a.real, b.real))",
        "print_float(nextafter(a.real, -INFINITY))",
        "print_float(nextafter(b.real, INFINITY))",
    ];
    assert_statements(&statements, &generate_operands(600), |a, b| {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        // Reducing modulo twice the divisor preserves the parity of the quotient.
        let (divisor, reduced) = (f64::from(y), f64::from(x) % (2.0 * f64::from(y)));
        let remainder = match (reduced / divisor).round_ties_even() {
            0.0 => reduced,
            quotient => reduced - quotient * divisor,
        };
        let remainder = if remainder == 0.0 { 0_f32.copysign(x) } else { remainder as f32 };
        let fused = [x.mul_add(y, -(x * y)), x.mul_add(1.000_000_1, y), x.mul_add(y, x)];
        fused.into_iter().chain([remainder, x.next_down(), y.next_up()]).map(format_float).collect()
    });
}
