"""The results and exceptions that the native module creates. All can be pickled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `str` returns it as the `lc3` command prints it."""

    severity: Literal["error", "warning"]
    message: str
    file: str | None
    line: int | None
    rendered: str

    def __str__(self) -> str:
        return self.rendered


class Error(Exception):
    """An exception that carries `diagnostics`, of which at least one is an error."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    @property
    def diagnostic(self) -> Diagnostic:
        """The first of `diagnostics` that is an error."""
        return next(item for item in self.diagnostics if item.severity == "error")

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)).rstrip()


class BuildError(Error):
    """A program or a test file is invalid, or cannot be read."""


class RunError(Error):
    """A run did not halt, or failed a check."""


class CallError(RunError):
    """A subroutine does not exist, did not return, or failed a check."""


@dataclass(frozen=True)
class Outcome:
    """The end of a run. `stop` and `exit_status` are those that `lc3 run` reports."""

    stop: str
    exit_status: int
    diagnostics: list[Diagnostic]
    backtrace: str | None

    def raise_for_error(self) -> None:
        """Raise `RunError` unless the program halted and passed every check."""
        if any(item.severity == "error" for item in self.diagnostics):
            raise RunError(self.diagnostics)


@dataclass(frozen=True)
class TestResult:
    """The result of one test. `diagnostic` is the cause of a failure."""

    __test__: ClassVar[bool] = False  # pytest must not collect this class.

    name: str
    verdict: str
    score: float
    max_score: float
    instruction_count: int
    diagnostic: Diagnostic | None


@dataclass(frozen=True)
class SubmissionResult:
    """The results of one submission. `verdict` is that of its first failed test, or `passed`."""

    name: str
    verdict: str
    score: float
    build_diagnostics: list[Diagnostic]
    tests: list[TestResult]
