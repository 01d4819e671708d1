"""Stops programs that would run for ever, in this directory, and looks at what they have left."""

import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

LINES = b"".join(b"%d.000000 \n" % i for i in range(3))
PATIENCE = 60  # Seconds. Only a failing test waits for this long.


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def find_drafts() -> list[Path]:
    return list(Path().glob(".toy-*"))


def stop(command: list[str], ending: int, is_ready: Callable[[], object]) -> bytes:
    with open("stdout", "wb") as stdout:
        process = subprocess.Popen(
            command, stdout=stdout, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
        )
    try:
        wait_until(is_ready)
        process.send_signal(ending)
        assert process.wait(PATIENCE) == -ending, command
    finally:
        process.kill()
    assert not find_drafts(), command
    return Path("stdout").read_bytes()


def holds_lines(name: str) -> Callable[[], bool]:
    return lambda: Path(name).exists() and Path(name).read_bytes() == LINES


Path("loops.toy").write_text("def main() { for i in range(3) { print(i); } while 1 { } }")
Path("saves.toy").write_text('def main() { while 1 { save("old", ones(1e6)); } }')
Path("prints.toy").write_text("def main() { while 1 { print(1); } }")
subprocess.run(["toyc", "loops.toy", "-emit=exe", "-o", "loops"], check=True)

for ending in [signal.SIGINT, signal.SIGTERM]:
    for command in [["toyc-ch2", "loops.toy"], ["toyc", "loops.toy"], ["./loops"]]:
        assert stop(command, ending, holds_lines("stdout")) == LINES

    Path("new").unlink(missing_ok=True)
    assert stop(["toyc", "loops.toy", "-o", "new"], ending, holds_lines("new")) == b""

    Path("old").write_text("good")
    Path("old").chmod(0o600)

    def has_private_draft() -> bool:
        assert all(draft.stat().st_mode & 0o077 == 0 for draft in find_drafts())
        return any(draft.read_bytes() == LINES for draft in find_drafts())

    assert stop(["toyc", "loops.toy", "-o", "old"], ending, has_private_draft) == LINES
    assert Path("old").read_text() == "good"

    stop(["toyc", "saves.toy"], ending, find_drafts)
    assert Path("old").stat().st_size in [len("good"), 8_000_128]

# A pipe that nobody reads does not keep the process alive.
with subprocess.Popen(["toyc", "prints.toy"], stdout=subprocess.PIPE) as stuck:
    assert stuck.stdout and stuck.stdout.read(1)
    stuck.terminate()
    assert stuck.wait(PATIENCE) == -signal.SIGTERM
