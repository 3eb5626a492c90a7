//! A differential fuzzer of one's own: makes loops of random arithmetic and memory accesses, and
//! compares the translator with the interpreter at random limits.

use fastrand::Rng;
use lc3jit::{BufferConsole, BuildError, Mode, Options, Program, Setup, Simulator};

fn random_loop(rng: &mut Rng) -> String {
    let body = (0..rng.usize(4..20)).map(|_| {
        let [a, b, c] = [(); 3].map(|()| rng.u8(0..6));
        let small = rng.i8(-16..16);
        match rng.u8(0..6) {
            0 => format!("ADD R{a}, R{b}, R{c}\n"),
            1 => format!("AND R{a}, R{b}, #{small}\n"),
            2 => format!("NOT R{a}, R{b}\n"),
            3 => format!("LDR R{a}, R6, #{small}\n"),
            4 => format!("STR R{a}, R6, #{small}\n"),
            _ => format!("BRn #1\nADD R{a}, R{b}, #{small}\n"),
        }
    });
    format!(".ORIG x3000\nLD R6, DATA\nLOOP\n{}BR LOOP\nDATA .FILL x4000", body.collect::<String>())
}

fn main() -> Result<(), BuildError> {
    let mut native = 0;
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let source = random_loop(&mut rng);
        let program = Program::from_assembly(&source)?;
        let [mut reference, mut translated] = [Mode::Interp, Mode::Jit].map(|mode| {
            let setup = Setup { randomize: Some(seed), ..Setup::default() };
            let options = Options { mode, ..Options::default() };
            Simulator::with(program.clone(), setup, options, BufferConsole::default())
        });
        for _ in 0..10 {
            let budget = rng.u64(1..5000);
            let same_stop = reference.run(budget) == translated.run(budget);
            assert!(
                same_stop && reference.machine() == translated.machine(),
                "seed {seed} differs:\n{source}"
            );
        }
        native += translated.stats().native_instructions;
    }
    assert!(native > 0, "nothing was compiled, so nothing was tested");
    println!("no difference in {native} native instructions");
    Ok(())
}
