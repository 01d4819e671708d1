"""Runs a page's commands and REPL inputs as a reader would, in a copy of the checkout."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import termios
import time
import tty
from functools import cached_property
from pathlib import Path

from page import PageError

TIMEOUT_SECONDS = 300
PROMPTS = ("toy> ", "...> ")
# Written after each command, to part its output from the next one's. It leaves $? as it was.
REPORT_STATUS = r"""status=$?; printf '\0%d\0' $status; (exit $status)"""


def split_commands(body: list[str]) -> list[list[str]]:
    """A command is a `$ ` line, and the lines that its backslashes or its here-document add."""
    commands = []
    lines = iter(body)
    for line in lines:
        if not line.startswith("$ "):
            continue
        command = [line]
        while command[-1].endswith("\\"):
            command.append(next(lines, ""))
        if document := re.search(r"(?<!<)<< ?'?([A-Z]+)'?", "".join(command)):
            for text in lines:
                command.append(text)
                if text == document[1]:
                    break
        commands.append(command)
    return commands


def read_until_prompt(terminal: int) -> tuple[list[str], str]:
    """Returns the lines that the REPL wrote and its next prompt, which is empty if it has left."""
    data = b""
    while not data.endswith(tuple(f"\n{prompt}".encode() for prompt in PROMPTS)):
        if not select.select([terminal], [], [], TIMEOUT_SECONDS)[0]:
            raise PageError(f"the REPL gave no prompt after {data!r}")
        try:
            data += os.read(terminal, 1 << 16)
        except OSError:
            break
    *lines, prompt = data.decode().replace("\r", "").split("\n")
    return lines, prompt


def type_line(terminal: int, text: str) -> None:
    """The prompt comes just before the line editor takes over. Typing sooner would echo twice."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while termios.tcgetattr(terminal)[tty.LFLAG] & termios.ECHO and time.monotonic() < deadline:
        time.sleep(0.005)
    os.write(terminal, f"{text}\n".encode())


class Workspace:
    """One page's copy of the checkout. What a block writes there, later blocks can read."""

    def __init__(self, root: Path, build: Path, scratch: Path) -> None:
        self.root, self.build, self.scratch = root, build, scratch
        path = f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.environment = {**os.environ, "PATH": path, "LC_ALL": "C.UTF-8", "NO_COLOR": "1"}

    @cached_property
    def directory(self) -> Path:
        def leave_out(folder: str, names: list[str]) -> list[str]:
            unwanted = (".", "build") if Path(folder) == self.root else ("__pycache__",)
            return [name for name in names if name.startswith(unwanted)]

        copy = shutil.copytree(self.root, self.scratch / "toy", ignore=leave_out)
        (self.scratch / "toy/build").mkdir()
        (self.scratch / "toy/build/bin").symlink_to(self.build / "bin")
        return Path(copy)

    def run_commands(self, body: list[str], last_fails: bool) -> list[str]:
        """Returns the block with fresh output. Its commands share one shell."""
        commands = split_commands(body)
        if not commands:
            raise PageError("the block has no line that starts with '$ '")
        script = [line for first, *rest in commands for line in (first[2:], *rest, REPORT_STATUS)]
        fields = subprocess.run(
            ["bash", "-c", "\n".join(script)],
            cwd=self.directory,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT_SECONDS,
            text=True,
        ).stdout.split("\0")
        if len(fields) != 2 * len(commands) + 1:
            raise PageError(f"the shell stopped early, or a command wrote binary:\n{fields[-1]}")

        transcript = []
        for index, command in enumerate(commands):
            output, status = fields[2 * index], int(fields[2 * index + 1])
            following = commands[index + 1 : index + 2]
            must_fail = last_fails and not following
            # From 126 on, the program is missing or has crashed.
            is_as_stated = 0 < status < 126 if must_fail else status == 0
            if not is_as_stated and following != [["$ echo $?"]]:
                raise PageError(f"exit status {status} from\n{command[0]}\n{output}")
            transcript += command + output.splitlines()
        return transcript

    def run_repl(self, command: str, body: list[str]) -> list[str]:
        """Types the inputs at a terminal, since on a pipe the REPL has no prompts or shapes."""
        inputs = [line[5:] for line in body if (line + " ").startswith(PROMPTS)]
        if not inputs:
            raise PageError("the block has no line that starts with 'toy> '")
        terminal, other_end = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 1000))
        repl = subprocess.Popen(
            shlex.split(command),
            cwd=self.directory,
            env={**self.environment, "TERM": "dumb", "HOME": str(self.scratch)},
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
        )
        os.close(other_end)
        try:
            (_banner, *transcript), prompt = read_until_prompt(terminal)
            for text in inputs:
                transcript.append(prompt + text)
                type_line(terminal, text)
                (_echo, *output), prompt = read_until_prompt(terminal)
                transcript += output
                if not prompt and text != ":quit":
                    raise PageError(f"the REPL ended at '{text}'")
            return transcript
        finally:
            repl.kill()
            repl.wait()
            os.close(terminal)
