"""Build, run and grade LC-3 programs at native speed."""

from ._native import Program, Simulator, Snapshot, TestSuite
from ._results import (
    BuildError,
    CallError,
    Diagnostic,
    Error,
    Outcome,
    RunError,
    SubmissionResult,
    TestResult,
)

__all__ = [
    "BuildError",
    "CallError",
    "Diagnostic",
    "Error",
    "Outcome",
    "Program",
    "RunError",
    "Simulator",
    "Snapshot",
    "SubmissionResult",
    "TestResult",
    "TestSuite",
    "to_signed",
]


def to_signed(word: int) -> int:
    """Return the 16-bit `word` as a two's complement integer."""
    return (word + 0x8000) % 0x10000 - 0x8000
