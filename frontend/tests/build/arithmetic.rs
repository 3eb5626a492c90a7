//! Compares every one-word operator with Rust's, with variable and with constant operands.

use std::fmt::Write;

use lc3_frontend::abi::Convention;
use lc3_frontend::build::Options;
use lc3_interp::{Addr, BufferConsole, Config, Machine, Stop};

use crate::{build_source, create_options, run_program};

const BOUNDARY_VALUES: [u16; 22] = [
    0, 1, 2, 3, 7, 15, 16, 17, 255, 256, 997, 0x3FFF, 0x4000, 0x4001, 0x7FFE, 0x7FFF, 0x8000,
    0x8001, 0xC000, 0xFFF0, 0xFFFE, 0xFFFF,
];

/// A C expression in `A` and `B`, and a function that returns its value, or `None` if undefined.
type Operator = (&'static str, fn(u16, u16) -> Option<u16>);

const OPERATORS: [Operator; 23] = [
    ("A + B", |a, b| Some(a.wrapping_add(b))),
    ("A - B", |a, b| Some(a.wrapping_sub(b))),
    ("A * B", |a, b| Some(a.wrapping_mul(b))),
    ("A / B", u16::checked_div),
    ("A % B", u16::checked_rem),
    ("(int)A / (int)B", |a, b| (b != 0).then(|| (a as i16).wrapping_div(b as i16) as u16)),
    ("(int)A % (int)B", |a, b| (b != 0).then(|| (a as i16).wrapping_rem(b as i16) as u16)),
    ("A & B", |a, b| Some(a & b)),
    ("A | B", |a, b| Some(a | b)),
    ("A ^ B", |a, b| Some(a ^ b)),
    ("A << B", |a, b| a.checked_shl(b.into())),
    ("A >> B", |a, b| a.checked_shr(b.into())),
    ("(int)A >> B", |a, b| (a as i16).checked_shr(b.into()).map(|word| word as u16)),
    ("A == B", |a, b| Some((a == b).into())),
    ("A < B", |a, b| Some((a < b).into())),
    ("A <= B", |a, b| Some((a <= b).into())),
    ("A > B ? 5 : A", |a, b| Some(if a > b { 5 } else { a })),
    ("A - (A >= B)", |a, b| Some(a.wrapping_sub((a >= b).into()))),
    ("(int)A < (int)B", |a, b| Some(((a as i16) < b as i16).into())),
    ("(int)A <= (int)B ? A : 9", |a, b| Some(if a as i16 <= b as i16 { a } else { 9 })),
    ("(int)A > (int)B", |a, b| Some((a as i16 > b as i16).into())),
    ("(int)B > (int)A", |a, b| Some((b as i16 > a as i16).into())),
    ("(int)(A - B) < 0", |a, b| Some(((a.wrapping_sub(b) as i16) < 0).into())),
];

fn generate_operands(seed: u64, count: usize) -> Vec<u16> {
    let mut rng = fastrand::Rng::with_seed(seed);
    BOUNDARY_VALUES.into_iter().chain((0..count).map(|_| rng.u16(..) >> rng.u32(..16))).collect()
}

/// Asserts the value of each of `expressions` for each of `pairs`, bound to `a` and `b`. An
/// expression is not evaluated if `expected` returns `None` for its index and operands.
fn assert_expressions(
    expressions: &[String],
    options: &Options,
    pairs: impl Iterator<Item = (u16, u16)>,
    expected: impl Fn(usize, u16, u16) -> Option<u16>,
) {
    let mut source = format!(
        "unsigned a, b, results[{0}], enabled[{0}];\nint main(void) {{\n",
        expressions.len()
    );
    for (index, expression) in expressions.iter().enumerate() {
        writeln!(source, "if (enabled[{index}]) results[{index}] = {expression};").unwrap();
    }
    let built = build_source(&(source + "}"), options);
    let address = |name| built.assembly.symbols.address(name).unwrap();
    let element = |name, index: usize| Addr(address(name).0 + index as u16);
    let initial_machine = Machine::boot(Config::default(), &built.assembly.image);
    let mut machine = initial_machine.clone();
    for (a, b) in pairs {
        machine.clone_from(&initial_machine);
        (machine.memory[address("a")], machine.memory[address("b")]) = (a, b);
        for index in 0..expressions.len() {
            machine.memory[element("enabled", index)] = expected(index, a, b).is_some().into();
        }
        assert_eq!(machine.run(&mut BufferConsole::new(""), 1_000_000), Stop::Halt { status: 0 });
        for (index, expression) in expressions.iter().enumerate() {
            let result = machine.memory[element("results", index)];
            assert_eq!(
                result,
                expected(index, a, b).unwrap_or(0),
                "{expression} with a = {a}, b = {b}"
            );
        }
    }
}

#[test]
fn operators_match_rust_on_variables() {
    let expressions = OPERATORS.map(|(text, _)| text.replace('A', "a").replace('B', "b"));
    let words = generate_operands(1, 30);
    for optimise in [true, false] {
        let pairs = words.iter().flat_map(|&a| words.iter().map(move |&b| (a, b)));
        let expected = |index: usize, a, b| OPERATORS[index].1(a, b);
        assert_expressions(
            &expressions,
            &create_options(Convention::Textbook, optimise),
            pairs,
            expected,
        );
    }
}

#[test]
fn operators_match_rust_with_a_constant() {
    for (seed, constant) in (0..).zip(generate_operands(2, 6).into_iter().chain([4, 5, 8, 10, 14]))
    {
        let defined: Vec<Operator> =
            OPERATORS.into_iter().filter(|(_, apply)| apply(1, constant).is_some()).collect();
        let substitute =
            |(text, _): &Operator| text.replace('A', "a").replace('B', &format!("{constant}u"));
        let expressions: Vec<String> = defined.iter().map(substitute).collect();
        let neighbors = [constant.wrapping_sub(1), constant, constant.wrapping_add(1)];
        let pairs = generate_operands(seed, 60).into_iter().chain(neighbors).map(|a| (a, constant));
        assert_expressions(&expressions, &Options::default(), pairs, |index, a, b| {
            defined[index].1(a, b)
        });
    }
}

#[test]
fn division_by_a_constant_is_faster() {
    let count_instructions = |divisor: &str| {
        let source =
            format!("volatile int n = 30000, d = 7; int main(void) {{ return n / {divisor}; }}");
        let run = run_program(&build_source(&source, &Options::default()));
        assert_eq!(run.stop, Stop::Halt { status: 4285 });
        run.machine.instructions
    };
    let by_constant = count_instructions("7");
    assert!(by_constant <= 100, "{by_constant} instructions");
    assert!(by_constant * 3 < count_instructions("d") * 2);
}

#[test]
fn division_by_zero_aborts_with_a_message() {
    for operation in ["1 / zero", "-1 % zero", "40000u / zero"] {
        let source = format!("volatile int zero; int main(void) {{ return {operation}; }}");
        let run = run_program(&build_source(&source, &Options::default()));
        assert_eq!(run.stop, Stop::Abort);
        assert_eq!(run.machine.abort_message().unwrap(), "division by zero");
    }
}
