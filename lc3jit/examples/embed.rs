//! Embeds an LC-3: connects a custom console and a host trap handler, and runs it in slices.

use std::io::{self, Write};

use lc3jit::{BuildError, Console, Input, Options, Patience, Program, Reg, Setup, Simulator, Stop};

const SOURCE: &str = r#"
        .ORIG x3000
NEXT    GETC
        ADD R0, R0, #0
        BRn DONE                ; xFFFF is the end of input
        TRAP x40
        OUT
        BR NEXT
DONE    HALT
        .END
"#;

/// A console that reads from a fixed string and writes to standard output.
struct ScriptedConsole(std::str::Bytes<'static>);

impl Console for ScriptedConsole {
    fn write(&mut self, byte: u8) {
        io::stdout().write_all(&[byte]).expect("standard output is open");
    }

    fn read(&mut self, _: Patience) -> Input {
        self.0.next().map_or(Input::End, Input::Key)
    }
}

fn main() -> Result<(), BuildError> {
    let console = ScriptedConsole("hello from the guest\n".bytes());
    let mut lc3 = Simulator::with(
        Program::from_assembly(SOURCE)?,
        Setup::default(),
        Options::default(),
        console,
    );
    lc3.serve_trap(0x40, |engine| {
        let r0 = &mut engine.cpu_mut()[Reg::R0];
        *r0 = (*r0 as u8).to_ascii_uppercase().into();
    });

    // A game or a server would do its other work between the slices.
    let mut slices = 1;
    while lc3.run(50) == Stop::Limit {
        slices += 1;
    }
    println!("{} instructions in {slices} slices", lc3.machine().instructions);
    Ok(())
}
