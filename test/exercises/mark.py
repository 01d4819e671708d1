"""Builds an attempt at an exercise in docs/exercises, and marks it by the exercise's checks."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

EXERCISES = Path(__file__).resolve().parents[2] / "docs" / "exercises"
SECONDS_FOR_A_CHECK = 60
TIMED_OUT = 124
LINES_SHOWN = 40

# A check's `toyc` is this script. A pipe or a `!` in the command would hide how the compiler ended,
# and a `2>&1` what it said, so the script keeps both.
WRAPPER = """#!/bin/sh
"$COMPILER" "$@" 2>"$ENDS/$$.said"
status=$?
echo $status >"$ENDS/$$.status"
cat "$ENDS/$$.said" >&2
exit $status
"""
# The compiler catches an overflow of its stack, says this, and exits as for any error.
STACK_IS_FULL = "the stack is full"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    crash: str | None


@dataclass
class Check:
    """One [[check]] of a checks.toml."""

    name: str
    hint: str
    program: str = ""  # Saved as `file`, beside copies of the exercise's own programs.
    file: str = "program.toy"
    command: str = "toyc program.toy"  # For bash. Here `toyc` is the compiler being marked.
    status: int = 0
    prints: str | None = None  # All of standard output.
    says: list[str] = field(default_factory=list)  # Pieces of standard error.
    at_most: dict[str, int] = field(default_factory=dict)  # For its lines `NAME: COUNT`.

    def run(self, compiler: Path, programs: Path) -> Result:
        with tempfile.TemporaryDirectory() as scratch:
            for program in programs.glob("*.toy"):
                shutil.copy(program, scratch)
            Path(scratch, self.file).write_text(self.program, encoding="utf-8")
            Path(scratch, "toyc").write_text(WRAPPER, encoding="utf-8")
            Path(scratch, "toyc").chmod(0o700)
            shell = ["bash", "-o", "pipefail", "-c", self.command]
            path = scratch + os.pathsep + os.environ["PATH"]
            done = subprocess.run(
                ["timeout", str(SECONDS_FOR_A_CHECK), *shell],
                cwd=scratch,
                env={**os.environ, "PATH": path, "COMPILER": str(compiler), "ENDS": scratch},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
            return Result(done.returncode, done.stdout, done.stderr, find_crash(Path(scratch)))

    def find_faults(self, result: Result) -> list[str]:
        """After a crash, what is missing from the output would only mislead."""
        if result.status == TIMED_OUT:
            return [f"It was stopped after {SECONDS_FOR_A_CHECK} seconds."]
        if result.crash:
            return [result.crash]
        faults = list(self.compare(result))
        if faults and result.stderr:
            faults.append(quote("On standard error it said", result.stderr))
        return faults

    def compare(self, result: Result) -> Iterator[str]:
        if result.status != self.status:
            yield f"It should exit with status {self.status}, but its status was {result.status}."
        if self.prints is not None and result.stdout != self.prints:
            yield quote("It should print", self.prints)
            yield quote("It printed", result.stdout)
        if missing := [piece for piece in self.says if piece not in result.stderr]:
            yield quote("Standard error should contain", "\n".join(missing))
        for name, limit in self.at_most.items():
            found = re.search(rf"^{re.escape(name)}: (\d+)$", result.stderr, re.MULTILINE)
            if not found or int(found[1]) > limit:
                count = found[1] if found else "missing"
                yield f"The count of '{name}' should be at most {limit}, but it is {count}."


def find_crash(ends: Path) -> str | None:
    """Looks through what the wrapper has kept of each run of the compiler."""
    for file in sorted(ends.glob("*.status")):
        said = file.with_suffix(".said").read_text(encoding="utf-8", errors="replace")
        number = int(file.read_text()) - 128  # A shell adds that to the number of a signal.
        if number in signal.valid_signals():
            cause = signal.strsignal(number)
        elif STACK_IS_FULL in said:
            cause = "its stack overflowed"
        else:
            continue
        last_words = "\n".join(said.splitlines()[-LINES_SHOWN:])
        return quote(f"The compiler crashed ({cause}). It last said", last_words)
    return None


class Exercise:
    """Its answer is a layer on a chapter's compiler, or else a Toy program for that compiler."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.source = folder / "Exercise.cpp"
        self.is_toy = not self.source.exists()
        if self.is_toy:
            self.source = folder / "Exercise.toy"
        table = tomllib.loads((folder / "checks.toml").read_text(encoding="utf-8"))
        self.part: str = table["part"]
        self.chapter = self.part[0]
        self.difficulty: int = table["difficulty"]
        self.task: str = table["task"]
        self.first_failure: str = table["handed_out_fails"]
        self.checks = [Check(**entry) for entry in table["check"]]

    def get_compiler(self, folder: Path) -> Path:
        return folder / "bin" / (f"toyc-ch{self.chapter}" if self.is_toy else f"toyc-{self.name}")

    def find_failure(self, compiler: Path, programs: Path) -> tuple[Check, Result] | None:
        """Runs the checks in order, and explains the first that fails."""
        for check in self.checks:
            result = check.run(compiler, programs)
            faults = check.find_faults(result)
            print("  no " if faults else "  ok ", check.name)
            if not faults:
                continue
            command = re.sub(r"\btoyc\b", compiler.name, check.command.strip())
            parts = [quote(check.file, check.program)] if check.program else []
            parts += [quote("The command", command), *faults]
            print("", *parts, "", textwrap.fill("Hint: " + check.hint, 100), "", sep="\n")
            return check, result
        return None


def find_exercises() -> list[Exercise]:
    exercises = (Exercise(file.parent) for file in EXERCISES.glob("*/checks.toml"))
    return sorted(exercises, key=lambda each: (each.part, each.difficulty, each.name))


def quote(title: str, text: str) -> str:
    lines = text.splitlines() or ["(nothing)"]
    if len(lines) > LINES_SHOWN:
        lines[LINES_SHOWN:] = ["..."]
    return "\n    ".join([title + ":", *lines])


def mark(exercise: Exercise, folder: Path) -> bool:
    compiler = exercise.get_compiler(folder)
    source = os.path.relpath(exercise.source)
    # The C++ compiler's messages go straight to the user.
    if subprocess.run(["ninja", "-C", folder, compiler.name], check=False).returncode != 0:
        print(f"\nFAIL: {compiler.name} does not build. Start with the first error above.")
        return False
    if failure := exercise.find_failure(compiler, exercise.source.parent):
        print(f"{'CRASH' if failure[1].crash else 'FAIL'}: edit {source}, and try again.")
        print(f"To run the compiler yourself: {os.path.relpath(compiler)}")
        return False
    print(f"PASS: {exercise.name}. The compiler is {os.path.relpath(compiler)}.")
    return True


def prepare(exercise: Exercise, folder: Path, scratch: Path, solved: bool) -> tuple[Path, Path]:
    """Gives a compiler and a folder of programs: those handed out, or those of the solution."""
    compiler, programs = exercise.get_compiler(folder), exercise.source.parent
    if not exercise.is_toy:
        # See join.py. The test exercises/build has made this program.
        link = scratch / (compiler.name + ("-solution" if solved else ""))
        link.symlink_to(compiler.with_name("toy-exercises"))
        return link, programs
    if not solved:
        return compiler, programs
    command = ["patch", "--quiet", "--force", f"--output={scratch / exercise.source.name}"]
    subprocess.run([*command, exercise.source, programs / "solution.patch"], check=True)
    return compiler, scratch


def self_test(exercise: Exercise, folder: Path) -> bool:
    print("This test is of the exercise as handed out. It fails once you have worked on it.")
    with tempfile.TemporaryDirectory() as scratch:
        print(f"With no crash, it must first fail this check: {exercise.first_failure}")
        failure = exercise.find_failure(*prepare(exercise, folder, Path(scratch), solved=False))
        if not failure or failure[0].name != exercise.first_failure or failure[1].crash:
            return False
        print("With its solution, it must pass:")
        return not exercise.find_failure(*prepare(exercise, folder, Path(scratch), solved=True))


def list_exercises(exercises: list[Exercise]) -> None:
    print("after  difficulty  in   name                task")
    for each in exercises:
        language = "Toy" if each.is_toy else "C++"
        stars = "*" * each.difficulty
        print(f"{each.part:<7}{stars:<12}{language:<5}{each.name:<20}{each.task}")
    print("\nEdit Exercise.cpp or Exercise.toy in docs/exercises/NAME/.")
    print("Then run: ./toy exercise NAME")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("name", nargs="?", help="without one, list the exercises")
    parser.add_argument(
        "--self-test",
        action="store_true",
        help="show that it fails as handed out, and passes with its solution",
    )
    arguments = parser.parse_args()
    exercises = find_exercises()
    for exercise in exercises:
        if exercise.name == arguments.name:
            action = self_test if arguments.self_test else mark
            return 0 if action(exercise, arguments.build.resolve()) else 1
    if arguments.name is not None:
        print(f"toy: there is no exercise '{arguments.name}'", file=sys.stderr)
    list_exercises(exercises)
    return 0 if arguments.name is None else 2


if __name__ == "__main__":
    sys.exit(main())
