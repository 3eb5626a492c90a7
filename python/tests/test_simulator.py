"""Tests of building and running programs."""

import pickle
import signal
import threading
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lc3jit
from lc3jit import Program, Simulator

SOURCE = """\
        .ORIG x3000
        GETC
        ADD R0, R0, #1
        OUT
        HALT
TWICE   ADD R1, R0, #0
        ADD R0, R0, R1
        RET
STOP    HALT
SPIN    BR SPIN
DATA    .BLKW 2
        .END
"""
PROGRAM = Program.from_assembly(SOURCE)
MULTIPLIER = Simulator(
    Program.from_c("unsigned multiply(unsigned a, unsigned b) { return a * b; } int main(void) {}")
)
WORDS = st.integers(-0x8000, 0x7FFF)


@given(WORDS, WORDS)
@settings(derandomize=True, database=None, deadline=None)
def test_call_matches_python_arithmetic(a: int, b: int) -> None:
    assert lc3jit.to_signed(MULTIPLIER.call("multiply", a, b)) == lc3jit.to_signed(a * b)


def test_run_reads_input_and_resumes() -> None:
    simulator = Simulator(PROGRAM)
    simulator.input = b"ab"
    assert simulator.run(2).stop == "limit"
    simulator.run().raise_for_error()
    assert (simulator.output, simulator.input, simulator.instruction_count) == (b"b", b"b", 4)


def test_run_reports_failed_check() -> None:
    simulator = Simulator(Program.from_assembly(".ORIG x3000\nOUT\nHALT\n.END"))
    with pytest.raises(lc3jit.RunError, match="R0") as raised:
        simulator.run(check_uninitialized=True).raise_for_error()
    assert raised.value.diagnostic.line == 2


def test_snapshot_restores_registers_and_memory() -> None:
    simulator = Simulator(PROGRAM, seed=1)
    simulator.set_register("R0", 21)
    simulator.write_words("DATA", [1, -1])
    snapshot = simulator.snapshot()
    simulator.call_with_registers("TWICE")
    assert simulator.get_register(0) == 42
    simulator.reset()
    assert simulator.read_words("DATA", 2) != [1, 0xFFFF]
    simulator.restore(snapshot)
    assert simulator.read_words(PROGRAM.symbols["DATA"], 2) == [1, 0xFFFF]
    assert simulator.get_register(0) == 21


def test_simulator_rejects_invalid_values() -> None:
    simulator = Simulator(PROGRAM)
    with pytest.raises(ValueError, match="65536 does not fit"):
        simulator.set_register(0, 65536)
    with pytest.raises(ValueError, match="8 is not a register"):
        simulator.get_register(8)
    with pytest.raises(KeyError, match="MISSING"):
        simulator.read_words("MISSING", 1)


def test_call_error_has_faulting_line() -> None:
    simulator = Simulator(PROGRAM)
    assert simulator.call_with_checks("TWICE", 4, convention="register") == 8
    with pytest.raises(lc3jit.CallError, match="does not restore R1") as raised:
        simulator.call_with_checks("TWICE", 5, convention="register", preserve=["R1"])
    assert raised.value.diagnostic.line == 6
    with pytest.raises(lc3jit.CallError, match="did not return") as raised:
        simulator.call("STOP")
    assert raised.value.diagnostic.line == 9


def test_build_error_has_file_and_line_after_pickling(tmp_path: Path) -> None:
    path = tmp_path / "p.asm"
    path.write_text(".ORIG x3000\nBR NOWHERE\n.END\n")
    with pytest.raises(lc3jit.BuildError, match="NOWHERE") as raised:
        Program(path, edition=2)
    diagnostic = pickle.loads(pickle.dumps(raised.value)).diagnostic
    assert (diagnostic.file, diagnostic.line) == (str(path), 2)


def grade_endless_test(directory: Path) -> object:
    """Run a test that practically never ends, with its files in `directory`."""
    (directory / "p.asm").write_text(SOURCE)
    (directory / "t.toml").write_text(f"[[test]]\nname = 't'\ncall = 'SPIN'\nlimit = {2**62}")
    return lc3jit.TestSuite(directory / "t.toml").grade(directory / "p.asm")


@pytest.mark.parametrize("run", [lambda _: Simulator(PROGRAM).call("SPIN"), grade_endless_test])
def test_sigint_stops_endless_run(run: Callable[[Path], object], tmp_path: Path) -> None:
    # The timer's thread can send the signal only if the run has released the GIL.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        run(tmp_path)
    signal.signal(signal.SIGINT, previous_handler)
