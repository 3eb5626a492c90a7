from collections.abc import Sequence
from os import PathLike
from typing import ClassVar, Literal, TypeAlias, final

from typing_extensions import Self

from ._results import Diagnostic, Outcome, SubmissionResult

__all__ = ["Program", "Simulator", "Snapshot", "TestSuite"]

_Path: TypeAlias = str | PathLike[str]
_Address: TypeAlias = int | str
_Register: TypeAlias = int | str
_Convention: TypeAlias = Literal["textbook", "save-all", "register", "static"]

@final
class Program:
    def __new__(
        cls,
        *paths: _Path,
        edition: Literal[2, 3] = 3,
        convention: _Convention | None = None,
        optimize: bool = True,
        include_directories: Sequence[_Path] = ...,
        defines: Sequence[str] = ...,
    ) -> Self: ...
    @staticmethod
    def from_assembly(text: str) -> Program: ...
    @staticmethod
    def from_c(text: str) -> Program: ...
    @property
    def symbols(self) -> dict[str, int]: ...
    @property
    def warnings(self) -> list[Diagnostic]: ...

@final
class Snapshot: ...

@final
class Simulator:
    pc: int
    input: bytes
    output: bytes
    def __new__(
        cls, program: Program, *, seed: int | None = None, protect: bool = False
    ) -> Self: ...
    @property
    def instruction_count(self) -> int: ...
    @property
    def psr(self) -> int: ...
    def get_register(self, register: _Register) -> int: ...
    def set_register(self, register: _Register, value: int) -> None: ...
    def read_words(self, address: _Address, count: int) -> list[int]: ...
    def write_words(self, address: _Address, words: Sequence[int]) -> None: ...
    def run(
        self,
        limit: int | None = None,
        *,
        check_linkage: bool = False,
        preserve: Sequence[_Register] = ...,
        check_uninitialized: bool = False,
    ) -> Outcome: ...
    def call(self, name: str, *arguments: _Address, limit: int | None = None) -> int: ...
    def call_with_registers(self, name: str, *, limit: int | None = None) -> None: ...
    def call_with_checks(
        self,
        name: str,
        *arguments: _Address,
        limit: int | None = None,
        convention: _Convention | None = None,
        preserve: Sequence[_Register] = ...,
    ) -> int: ...
    def snapshot(self) -> Snapshot: ...
    def restore(self, snapshot: Snapshot) -> None: ...
    def reset(self) -> None: ...

@final
class TestSuite:
    __test__: ClassVar[bool]
    def __new__(cls, path: _Path) -> Self: ...
    @property
    def max_score(self) -> float: ...
    @property
    def test_names(self) -> list[str]: ...
    def grade(self, *paths: _Path) -> SubmissionResult: ...
    def grade_class(
        self, directory: _Path, *, thread_count: int | None = None
    ) -> list[SubmissionResult]: ...
