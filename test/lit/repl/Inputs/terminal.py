"""terminal.py TOYC HOME: types at the REPL as a person would, and checks what the screen shows."""

import contextlib
import os
import pty
import re
import select
import signal
import sys
import termios
from pathlib import Path

UP, LEFT, BACKSPACE = "\x1b[A", "\x1b[D", "\x7f"
CTRL_A, CTRL_C, CTRL_D, CTRL_R = "\x01", "\x03", "\x04", "\x12"
PASTE = "\x1b[200~{}\x1b[201~"
PATIENCE = 60  # Seconds. Only a failing test waits for this long.


class Terminal:
    def __init__(self, *command: str, **variables: str) -> None:
        environment = {"PATH": os.environ["PATH"], "HOME": sys.argv[2], "TERM": "xterm"}
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            command = command or (sys.argv[1],)
            os.execvpe(command[0], command, environment | variables)
        self.unread = b""
        self.transcript = b""

    def type(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def expect(self, pattern: str) -> None:
        """Reads up to the end of the first match."""
        while not (match := re.search(pattern.encode(), self.unread)):
            ready, _, _ = select.select([self.fd], [], [], PATIENCE)
            assert ready, f"waited for {pattern!r}, and saw {self.unread!r}"
            data = os.read(self.fd, 4096).replace(b"\r", b"")
            self.unread += data
            self.transcript += data
        self.unread = self.unread[match.end() :]

    def wait_for_prompt(self, prompt: str = "toy>") -> None:
        self.expect(re.escape(prompt))
        # Keys are the editor's only once it has taken the terminal out of line mode.
        while termios.tcgetattr(self.fd)[3] & termios.ICANON:
            os.sched_yield()

    def enter(self, keys: str, answer: str = "") -> None:
        self.wait_for_prompt()
        self.type(keys + "\r")
        self.expect(answer)

    def leave(self, last_words: str = "") -> None:
        self.wait_for_prompt()
        self.type(CTRL_D)
        self.expect(last_words)
        assert os.waitpid(self.pid, 0)[1] == 0


def check_editing(t: Terminal) -> None:
    t.enter(f"1 + 29{BACKSPACE}3{LEFT}{LEFT}1{CTRL_A}2", r"\n144.000000\n")
    t.enter(f"{UP} + 1", r"\n145.000000\n")
    t.enter('print("größe")', r"\ngröße\n")
    t.enter("def double(x) {")
    t.wait_for_prompt("...>")
    t.type("\treturn 2 * x; }\r")


def check_completion(t: Terminal) -> None:
    t.enter("var velocity = [3, 4]")
    t.enter("dou\t(vel\t)", r"<2>\n6.000000 8.000000\n")
    t.enter(":va\t", r"velocity: <2>\n")
    t.enter("ma\t", r"\nmatmul  max  maximum\n")
    t.wait_for_prompt()
    t.expect("unknown variable 'ma'")


def check_display(t: Terminal) -> None:
    t.enter("[[1, -20], [300, 4]]", r"<2, 2>\n  1.000000 -20.000000\n300.000000   4.000000\n")
    row = r" *{}.000000 +\S+ +\S+ \.\.\. +\S+ +\S+ +{}.000000\n"
    rows = [row.format(first, first + 99) for first in [0, 100, 200, 9700, 9800, 9900]]
    rows.insert(3, r"\.\.\.\n")
    t.enter("reshape(range(10000), 100, 100)", r"<100, 100>\n" + "".join(rows))


def check_interrupts(t: Terminal) -> None:
    t.enter("def fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }")
    t.enter("kernel def spin(x) { while x >= 0 { x = sqrt(x + 1); } return x; }")
    t.enter("kernel def count(x) { for i in range(1e15) { x = sqrt(x + i); } return x; }")
    t.enter("var rows = ones(100000, 8)")
    for endless in [
        "while 1 { velocity += 1; }",
        "for i in range(1e15) { velocity[0] = sin(i); }",
        # These loops run inside parallel tasks.
        "for i in range(1e15) { rows = rows / 2 + 1; }",
        # No loop here has many turns.
        "for i in range(30) { if rows[0, 0] > 0 { " * 8 + "velocity += 1;" + "}}" * 8,
        "velocity = spin[2](0);",
        "velocity = count[2](0);",
    ]:
        t.enter(f'{{ print("go" , "ing"); {endless} }}', r"\ngo ing\n")
        t.type(CTRL_C)
        t.expect("error: interrupted")
    t.enter('velocity = 0; { print("go" , "ing"); print(fib(90)); }', r"\ngo ing\n")
    t.type(CTRL_C)
    t.expect("error: interrupted")

    t.enter("1e-9", r"\n1.000000e-09\n")
    t.enter("velocity = [")
    t.wait_for_prompt("...>")
    t.type("12345")
    t.expect("12345")
    t.type(CTRL_C)
    t.enter("velocity", r"\n3.000000 4.000000\n")


def check_pasting(t: Terminal) -> None:
    t.enter("var total = 1")
    t.enter(PASTE.format("var to\t= 3"))
    t.enter(
        PASTE.format("def add(a,\r\n\tb) {\r\treturn a + b;\r}\radd(total, to)"), r"\n4.000000\n"
    )
    t.wait_for_prompt()
    t.type(PASTE.format("total\r"))
    t.expect(r"\n1.000000\n")
    t.enter(3 * UP + " add(20, 30)", r"\n50.000000\n")


def check_shared_history() -> None:
    first, second = Terminal(), Terminal()
    first.enter("700 + 1", r"\n701")
    second.enter("def seven()")
    second.wait_for_prompt("...>")
    second.type("{ return 702; } seven()\r")
    second.expect(r"\n702")
    first.enter("700 + 3", r"\n703")
    first.leave()
    second.leave()
    third = Terminal()
    third.enter(2 * UP, r"\n702")
    third.leave()


def check_signals() -> None:
    """Under a shell that leaves the terminal's modes alone, with a sibling in the same group."""
    t = Terminal("dash", "-i", PS1="$ ")
    t.type(f"{sys.argv[1]}\r")
    for _ in range(3):
        t.enter("1 + 1", r"\n2.0")
        t.wait_for_prompt()
        t.type("\x1a")
        t.expect("Stopped")
        assert termios.tcgetattr(t.fd)[3] & termios.ICANON
        t.type("fg\r")
    t.enter(":quit", r"\$ ")
    t.type(f"sh -c '{sys.argv[1]}; echo outlived $?'\r")
    t.wait_for_prompt()
    shell = os.tcgetpgrp(t.fd)
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if int(process.name) != shell and os.getpgid(int(process.name)) == shell:
                os.kill(int(process.name), signal.SIGTERM)
    t.expect("outlived 143")
    assert termios.tcgetattr(t.fd)[3] & termios.ICANON
    assert t.transcript.rfind(b"\x1b[?2004l") > t.transcript.rfind(b"\x1b[?2004h") >= 0


def main() -> None:
    t = Terminal(NO_COLOR="1")
    t.expect("Type :help")
    for check in [check_editing, check_completion, check_display, check_interrupts, check_pasting]:
        check(t)
    t.enter('struct G { var id; def ~G() { print("drop", self.id); } } G g = {7}')
    t.leave("drop 7.000000")
    assert not re.search(rb"\x1b\[[0-9;]*3[0-9]m", t.transcript), "NO_COLOR was not honoured"

    t = Terminal()
    t.enter(f"{CTRL_R}123 +", r"\n145.000000\n")
    t.enter("nope", r"31merror:")
    t.leave()
    assert b"32mtoy>" in t.transcript

    check_shared_history()
    check_signals()


if __name__ == "__main__":
    main()
