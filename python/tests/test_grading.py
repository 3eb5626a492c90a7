"""Tests of test files, in the form of a pytest grader."""

from pathlib import Path

import pytest

from lc3jit import BuildError, TestSuite

ASSIGNMENT = Path(__file__).parents[2] / "examples/grading/height"
SUITE = TestSuite(ASSIGNMENT / "tests.toml")
RESULTS = {test.name: test for test in SUITE.grade(ASSIGNMENT / "solution.asm").tests}


@pytest.mark.parametrize("name", SUITE.test_names)
def test_grade_passes_solution(name: str) -> None:
    assert RESULTS[name].verdict == "passed", str(RESULTS[name].diagnostic)


def test_grade_class_returns_verdicts_and_scores() -> None:
    results = {result.name: result for result in SUITE.grade_class(ASSIGNMENT / "class")}
    assert results["correct.asm"].score == SUITE.max_score == 10
    assert results["halts.asm"].verdict == "did-not-return"
    assert "DOEN" in results["undefined-label.asm"].build_diagnostics[0].message


def test_suite_raises_error_with_line(tmp_path: Path) -> None:
    (tmp_path / "t.toml").write_text("[[test]]\nname = 't'\nretruns = 1\n")
    with pytest.raises(BuildError, match="did you mean `returns`") as raised:
        TestSuite(tmp_path / "t.toml")
    assert raised.value.diagnostic.line == 3
