"""Tests the marker on stand-ins for a compiler, and checks the book's account of the exercises."""

import contextlib
import io
import re
import tempfile
import unittest
from pathlib import Path

from mark import EXERCISES, Check, Exercise, find_exercises, mark


class MarkerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def make_compiler(self, script: str) -> Path:
        compiler = self.folder / "bin" / "toyc-calls"
        compiler.parent.mkdir(exist_ok=True)
        compiler.write_text(f"#!/bin/sh\nulimit -c 0\n{script}\n")
        compiler.chmod(0o700)
        return compiler

    def find_faults(self, script: str, check: Check) -> str:
        return "\n".join(check.find_faults(check.run(self.make_compiler(script), self.folder)))

    def test_no_command_hides_a_crash(self) -> None:
        for command in ("toyc", "toyc 2>&1 | grep -c x", "! toyc", "toyc; true", "echo $(toyc)"):
            with self.subTest(command):
                faults = self.find_faults("kill -SEGV $$", Check("", "", command=command))
                self.assertIn("crashed (Segmentation fault)", faults)

    def test_a_crash_after_the_right_output_fails(self) -> None:
        check = Check("", "", command="toyc | grep -c x", status=1, prints="0\n")
        self.assertEqual(self.find_faults("true", check), "")
        self.assertIn("crashed", self.find_faults("kill -SEGV $$", check))

    def test_a_failed_assertion_is_shown(self) -> None:
        check = Check("", "", command="toyc 2>&1 | grep -c x", prints="1\n")
        faults = self.find_faults("echo 'Assertion failed' >&2; kill -ABRT $$", check)
        self.assertIn("crashed (Aborted)", faults)
        self.assertIn("Assertion failed", faults)
        self.assertNotIn("It should print", faults)

    def test_a_full_stack_is_no_ordinary_error(self) -> None:
        check = Check("", "", status=1, says=["error"])
        self.assertEqual(self.find_faults("echo 'error: no' >&2; exit 1", check), "")
        overflow = "echo 'error: out of memory: the stack is full' >&2; exit 1"
        self.assertIn("crashed (its stack overflowed)", self.find_faults(overflow, check))

    def test_limits(self) -> None:
        check = Check("", "", at_most={"misses": 10})
        self.assertEqual(self.find_faults("echo 'misses: 10' >&2", check), "")
        self.assertIn("but it is 11", self.find_faults("echo 'misses: 11' >&2", check))
        self.assertIn("but it is missing", self.find_faults("true", check))

    def test_the_verdict(self) -> None:
        (self.folder / "build.ninja").write_text("build toyc-calls: phony\n")
        for script, verdict in (("kill -SEGV $$", "\nCRASH: "), ("exit 1", "\nFAIL: ")):
            self.make_compiler(script)
            with contextlib.redirect_stdout(io.StringIO()) as report:
                self.assertFalse(mark(Exercise(EXERCISES / "calls"), self.folder))
            self.assertIn(verdict, report.getvalue())


class BookTest(unittest.TestCase):
    def test_each_exercise_has_a_section_that_agrees_with_its_checks(self) -> None:
        for each in find_exercises():
            with self.subTest(each.name):
                page = (EXERCISES.parent / f"ch{each.chapter}-exercises.md").read_text()
                link = f"(exercises/{each.name}/solution.patch)"
                (section,) = (text for text in page.split("\n## ") if link in text)
                self.assertRegex(section, rf"After \[(chapter )?{each.part}\]")
                self.assertIn(f"Difficulty {each.difficulty} of 5", section)
                self.assertIn(f"(exercises/{each.name}/{each.source.name})", section)
                self.assertIn(f"`./toy exercise {each.name}`", section)

    def test_no_exercise_includes_a_later_chapter(self) -> None:
        """It would link in the tests' joined program, and not in a learner's."""
        for each in find_exercises():
            with self.subTest(each.name):
                text = each.source.read_text() + each.source.with_name("solution.patch").read_text()
                included = re.findall(r'#include "ch(\d)/', text)
                self.assertLessEqual(max(included, default="1"), each.chapter)


if __name__ == "__main__":
    unittest.main()
