//! Generates a program with a large, flat profile, the worst case for amortising compile time.
//!
//! The program has 400 subroutines in 8 layers, all executed frequently. Each has a data-dependent
//! branch and calls two subroutines in the next layer. The program finally prints R0 in binary.

const LAYERS: u32 = 8;
const SUBROUTINES_PER_LAYER: u32 = 50;
const ROUNDS: u32 = 5000;

const PRINT_AND_HALT: &str = "\
ADD R1, R0, #0
AND R2, R2, #0
ADD R2, R2, #15
BIT LD R0, ZERO
ADD R1, R1, #0
BRzp SHOW
ADD R0, R0, #1
SHOW OUT
ADD R1, R1, R1
ADD R2, R2, #-1
BRzp BIT
HALT
ZERO .FILL x30";

/// Returns the assembly source of the `sprawl` workload for `seed`.
pub fn generate_sprawl(seed: u64) -> String {
    let mut program = SprawlGenerator { state: seed, text: String::new() };
    program.emit_main();
    for layer in 0..LAYERS {
        for index in 0..SUBROUTINES_PER_LAYER {
            program.emit_subroutine(layer, index);
        }
    }
    program.emit_line(".END");
    program.text
}

struct SprawlGenerator {
    state: u64,
    text: String,
}

impl SprawlGenerator {
    /// Returns a number below `bound`, from Knuth's linear congruential generator. A library's
    /// generator could change between releases, which would change the expected output.
    fn random_below(&mut self, bound: u32) -> u32 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 32) as u32 % bound
    }

    fn emit_line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    fn emit_main(&mut self) {
        self.emit_line(".ORIG x3000\nLD R6, STACK\nLD R4, ROUNDS\nAGAIN ADD R0, R0, R4");
        for index in 0..SUBROUTINES_PER_LAYER {
            self.emit_line(format!("LD R3, TO{index}\nJSRR R3"));
        }
        self.emit_line("ADD R4, R4, #-1\nBRp AGAIN");
        self.emit_line(PRINT_AND_HALT);
        self.emit_line(format!("STACK .FILL xFD00\nROUNDS .FILL #{ROUNDS}"));
        for index in 0..SUBROUTINES_PER_LAYER {
            self.emit_line(format!("TO{index} .FILL F0_{index}"));
        }
    }

    fn emit_subroutine(&mut self, layer: u32, index: u32) {
        let name = format!("F{layer}_{index}");
        self.emit_line(format!("{name} ADD R6, R6, #-2\nSTR R7, R6, #0\nSTR R1, R6, #1"));
        self.emit_arithmetic();
        let bit = 1 << self.random_below(4);
        self.emit_line(format!("AND R3, R4, #{bit}\nBRz {name}_ON"));
        self.emit_arithmetic();
        self.emit_line(format!("{name}_ON"));

        let calls = if layer + 1 < LAYERS { 2 } else { 0 };
        for call in 0..calls {
            self.emit_line(format!("LD R3, {name}_TO{call}\nJSRR R3"));
            self.emit_arithmetic();
        }
        self.emit_line("LDR R7, R6, #0\nADD R6, R6, #2\nRET");
        for call in 0..calls {
            let callee = self.random_below(SUBROUTINES_PER_LAYER);
            self.emit_line(format!("{name}_TO{call} .FILL F{}_{callee}", layer + 1));
        }
    }

    fn emit_arithmetic(&mut self) {
        const INSTRUCTIONS: [&str; 6] = [
            "ADD R0, R0, R1",
            "ADD R1, R1, R0",
            "NOT R1, R1",
            "LDR R2, R6, #1",
            "ADD R0, R0, R2",
            "ADD R2, R1, R1",
        ];
        for _ in 0..2 + self.random_below(5) {
            match INSTRUCTIONS.get(self.random_below(7) as usize) {
                Some(instruction) => self.emit_line(instruction),
                None => {
                    let immediate = self.random_below(32).cast_signed() - 16;
                    self.emit_line(format!("ADD R1, R1, #{immediate}"));
                }
            }
        }
    }
}
