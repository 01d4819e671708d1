"""Tries every pair of targets. The tables here are written out from the language's rules."""

import itertools
import re
import subprocess
import sys

TARGETS = ["", "host", "device", "host device", "kernel"]
HOST = {"", "host"}
MAY_CALL = {
    "": {"", "host", "host device"},
    "host": {"", "host", "host device"},
    "device": {"device", "host device"},
    "kernel": {"device", "host device"},
    "host device": {"", "host", "device", "host device"},  # So long as nothing reaches it.
}
faults = []


def expect(lines: list[str], marks: list[tuple[int, str]], output: str = "", say: str = "") -> None:
    source = "\n".join(lines)
    result = subprocess.run(["toyc", "-"], input=source, capture_output=True, text=True)
    said = re.findall(r"^<stdin>:(\d+):\d+: (error|note): (.*)", result.stderr, re.MULTILINE)
    if (
        [(int(line), kind) for line, kind, _ in said] != marks
        or result.returncode != (1 if marks else 0)
        or result.stdout.split() != output.split()
        or say not in "\n".join(text for _, _, text in said)
    ):
        faults.append(f"{source}\nwants {marks} {output!r}, gives\n{result.stdout}{result.stderr}")


def check_two_of_one_name(first: str, second: str) -> None:
    clash = [(2, "error"), (1, "note")]
    functions = [f"{first} def f() {{ return 1; }}", f"{second} def f() {{ return 2; }}"]
    constructors = [
        f"{target} def S() {{ S s = {{{value}}}; return s; }}"
        for target, value in [(first, 1), (second, 2)]
    ]
    struct = "struct S { var x; host device def ~S() { } }"
    if {"host" if target in HOST else target for target in (first, second)} == {"host", "device"}:
        output = "1.000000 2.000000" if first in HOST else "2.000000 1.000000"
        users = "kernel def k() { return use(); } def main() { print(use(), k[1]()); }"
        expect([*functions, "host device def use() { return f(); }", users], [], output)
        use = "host device def use() { var s = S(); return s.x; }"
        expect([*constructors, struct, use, users], [], output)
    else:
        expect([*functions, "def main() { }"], clash)
        # A kernel cannot return a struct, whatever else is wrong.
        marks = [(1, "error")] * (first == "kernel") + clash + [(2, "error")] * (second == "kernel")
        expect([*constructors, struct, "def main() { }"], marks)

    destructors = [f"struct S {{ var x; {first} def ~S() {{ }}", f"{second} def ~S() {{ }} }}"]
    marks = [(1, "error")] * (first == "kernel") + [(2, "error")] * (second == "kernel") + clash
    expect([*destructors, "def main() { }"], marks, say="destructor cannot be redeclared")


def check_use(caller: str, callee: str) -> None:
    def expect_use(declaration: str, use: str, is_allowed: bool, notes: int) -> None:
        marks = [] if is_allowed else [(2, "error")] + [(1, "note")] * notes
        expect([declaration, f"{caller} def g() {{ {use} }}", "def main() { }"], marks)

    may_launch = callee == "kernel" and caller not in ("device", "kernel")
    expect_use(f"{callee} def f() {{ }}", "f();", callee in MAY_CALL[caller], notes=1)
    expect_use(f"{callee} def f() {{ }}", "f[1]();", may_launch, notes=1)
    if callee != "kernel":
        struct = f"struct S {{ var x; {callee} def ~S() {{ }} }}"
        expect_use(struct, "S s = {1};", callee in MAY_CALL[caller], notes=0)


for pair in itertools.product(TARGETS, repeat=2):
    check_two_of_one_name(*pair)
    check_use(*pair)
sys.exit("\n".join(faults) or 0)
