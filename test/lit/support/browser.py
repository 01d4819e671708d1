"""Drives headless Chromium or Firefox with real clicks and keys, for the tests of pages.

    from browser import BrowserTest

    class PageTest(BrowserTest):
        def test_search(self) -> None:
            self.browser.open(self.serve(folder) + "/index.html")  # Or a file's Path.
            self.browser.click("#search")
            self.browser.type("fusion")
            self.browser.press("ArrowDown", "Enter")
            self.browser.wait_until("document.title.includes(arguments[0])", "Fusion")
            self.assertEqual(self.browser.read("h1"), ["Fusion"])

A lit test runs such a file with `REQUIRES: firefox` and `RUN: %in-firefox FILE`, and another does
the same for `chromium`. With TOY_REQUIRE_ALL=1, a missing browser fails its tests instead of
skipping them. Outside lit, put this folder on PYTHONPATH and set TOY_BROWSER, or use a Browser
directly: `with Browser("firefox") as browser`.

Both speak WebDriver BiDi, Firefox by itself and Chromium through chromedriver, so this needs only
Python's own library. They can look up no host name: a page is a file, or is served on 127.0.0.1.
"""

import base64
import contextlib
import functools
import http.server
import json
import os
import random
import re
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path
from typing import Any

# Only a test that is going to fail waits this long.
PATIENCE_SECONDS = 120

# WebDriver's codes for the keys that are not characters.
KEYS = {
    name: chr(0xE000 + code)
    for name, code in dict(
        Backspace=0x03, Tab=0x04, Enter=0x06, Shift=0x08, Control=0x09, Alt=0x0A, Escape=0x0C,
        PageUp=0x0E, PageDown=0x0F, End=0x10, Home=0x11, ArrowLeft=0x12, ArrowUp=0x13,
        ArrowRight=0x14, ArrowDown=0x15,
    ).items()
}  # fmt: skip

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--no-sandbox"] * (os.geteuid() == 0),  # Chromium does not start as root otherwise.
]

FIREFOX_PREFERENCES = {
    "general.smoothScroll": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "dom.ipc.processPrelaunch.enabled": False,
}


class BrowserError(Exception):
    """The browser refused a command, or a script threw."""


class WebSocket:
    """As much of RFC 6455 as it takes to exchange JSON with a program on this machine."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self.stream = self.socket.makefile("rb")
        key = base64.b64encode(os.urandom(16)).decode()
        self.socket.sendall(
            f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        if b" 101 " not in (status := self.stream.readline()):
            raise BrowserError(f"the browser answered {status!r}")
        while self.stream.readline().strip():
            pass

    def send(self, message: Any) -> None:
        data = json.dumps(message).encode()
        if len(data) < 126:
            size = struct.pack(">B", 0x80 | len(data))
        elif len(data) < 1 << 16:
            size = struct.pack(">BH", 0x80 | 126, len(data))
        else:
            size = struct.pack(">BQ", 0x80 | 127, len(data))
        mask = bytes(random.choices(range(1, 256), k=4))  # Firefox refuses one of zeros.
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(data))
        self.socket.sendall(b"\x81" + size + mask + masked)

    def receive(self) -> Any:
        data, is_last = b"", False
        while not is_last:
            header = self.stream.read(2)
            if len(header) < 2 or header[0] & 0x0F == 8:
                raise BrowserError("the browser closed the connection")
            is_last, size = header[0] >= 0x80, header[1]
            if size >= 126:
                size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
            data += self.stream.read(size)
        return json.loads(data)

    def close(self) -> None:
        self.stream.close()
        self.socket.close()


class Browser(contextlib.ExitStack):
    """One tab, 1280 by 800 at first. `name` is "chromium" or "firefox"."""

    def __init__(self, name: str, prefers_dark: bool = False) -> None:
        super().__init__()
        self.name = name
        self._problems: list[str] = []
        self._last_id = 0
        try:
            self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
            start = {"chromium": self._start_chromium, "firefox": self._start_firefox}[name]
            capabilities = start(prefers_dark)
            self.send("session.new", capabilities={"alwaysMatch": capabilities})
            self.send("session.subscribe", events=["log.entryAdded"])
            self._tab = self._frame = self.send("browsingContext.create", type="tab")["context"]
            self.resize(1280, 800)
        except BaseException:
            self.close()
            raise

    def _start_chromium(self, prefers_dark: bool) -> dict[str, Any]:
        self._launch([find_program("chromedriver"), "--port=0"], r"successfully on port (\d+)\.")
        flags = [*CHROMIUM_FLAGS, f"--blink-settings=preferredColorScheme={int(not prefers_dark)}"]
        return {"goog:chromeOptions": {"binary": find_program("chromium"), "args": flags}}

    def _start_firefox(self, prefers_dark: bool) -> dict[str, Any]:
        preferences = {**FIREFOX_PREFERENCES, "ui.systemUsesDarkTheme": int(prefers_dark)}
        (self._folder / "user.js").write_text(
            "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in preferences.items())
        )
        flags = ["--headless", "--profile", str(self._folder), "--remote-debugging-port=0"]
        self._launch([find_program("firefox-esr", "firefox"), *flags], r"ws://[\d.]+:(\d+)\n")
        return {}

    def _launch(self, command: list[str], port_pattern: str) -> None:
        """Starts a program, and connects to the port that it says it has taken."""
        log = self._folder / "log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                stdout=output,
                stderr=output,
                env={**os.environ, "HOME": str(self._folder), "TMPDIR": str(self._folder)},
                process_group=0,
            )
        self.callback(stop_group, process)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(port_pattern, log.read_text())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BrowserError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        self._socket = WebSocket(int(found[1]))
        self.callback(self._socket.close)

    def send(self, method: str, **parameters: Any) -> Any:
        """Any command of https://w3c.github.io/webdriver-bidi/."""
        self._last_id += 1
        self._socket.send({"id": self._last_id, "method": method, "params": parameters})
        while (message := self._socket.receive()).get("id") != self._last_id:
            if message.get("params", {}).get("level") in ["warn", "error"]:
                self._problems.append(message["params"]["text"])
        if message["type"] == "error":
            raise BrowserError(f"{method}: {message['error']}: {message['message']}")
        return message["result"]

    def take_problems(self) -> list[str]:
        """The uncaught exceptions, and the console's errors and warnings, since the last call."""
        self.run("")
        problems, self._problems = self._problems, []
        return problems

    # Pages

    def open(self, page: str | Path) -> None:
        url = page.resolve().as_uri() if isinstance(page, Path) else page
        self.send("browsingContext.navigate", context=self._tab, url=url, wait="complete")
        self.enter_frame(None)

    def reload(self) -> None:
        self.send("browsingContext.reload", context=self._tab, wait="complete")
        self.enter_frame(None)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self._tab, viewport=size)

    def enter_frame(self, index: int | None) -> None:
        """Scripts, clicks and keys now go to that iframe of the page, or with None to the page."""
        self._frame = self._tab
        if index is not None:
            frame = self._call(f"() => frames[{index}]")
            self._frame = frame["value"]["context"]

    def save_screenshot(self, path: str | Path) -> None:
        picture = self.send("browsingContext.captureScreenshot", context=self._tab)
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    # Scripts

    def _call(self, function: str) -> Any:
        target = {"context": self._frame}
        reply = self.send(
            "script.callFunction", functionDeclaration=function, target=target, awaitPromise=True
        )
        if reply["type"] == "exception":
            raise BrowserError(reply["exceptionDetails"]["text"])
        return reply["result"]

    def run(self, body: str, *arguments: Any) -> Any:
        """Runs the body of an async function. Its `arguments` and its result travel as JSON."""
        call = f"(async function () {{ {body}\n}})(...{json.dumps(arguments)})"
        return json.loads(self._call(f"async () => JSON.stringify(await {call} ?? null)")["value"])

    def read(self, selector: str) -> list[str]:
        """The text of each element that matches."""
        script = "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)"
        return list(self.run(script, selector))

    def is_shown(self, selector: str) -> bool:
        script = "return document.querySelector(arguments[0]).checkVisibility()"
        return bool(self.run(script, selector))

    def settle(self) -> None:
        """Waits until the page has been drawn, and so has heard of any scroll or change of size."""
        self.run("for (const _ of [1, 2]) await new Promise(requestAnimationFrame)")

    def wait_until(self, expression: str, *arguments: Any) -> Any:
        """Gives the expression's value once it is true. The page may be replaced meanwhile."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                if outcome := self.run(f"return {expression}", *arguments):
                    return outcome
            except BrowserError as error:
                outcome = error
            if time.monotonic() > deadline:
                raise AssertionError(f"{expression} still gives: {outcome}")
            time.sleep(0.05)

    # The mouse and the keyboard

    def _act(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self._frame, actions=[source])

    def point_at(self, x: float, y: float) -> None:
        self._act("pointer", [{"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0}])

    def click_at(self, x: float, y: float) -> None:
        self.point_at(x, y)
        self._act("pointer", [{"type": t, "button": 0} for t in ["pointerDown", "pointerUp"]])

    def click(self, selector: str) -> None:
        """Scrolls to the first element that matches, and clicks its middle."""
        script = """
          const node = document.querySelector(arguments[0]);
          node.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
          const box = node.getClientRects()[0];
          const spot = [box.x + box.width / 2, box.y + box.height / 2];
          if (node.contains(document.elementFromPoint(...spot))) return spot;
          throw Error(`${arguments[0]} is hidden behind something`);"""
        self.click_at(*self.run(script, selector))

    def press(self, *keys: str) -> None:
        """Each is a character, a name in KEYS, or a chord such as "Shift+Tab"."""
        actions = []
        for key in keys:
            chord = [KEYS.get(part, part) for part in re.split(r"\+(?=.)", key)]
            actions += [{"type": "keyDown", "value": part} for part in chord]
            actions += [{"type": "keyUp", "value": part} for part in reversed(chord)]
        self._act("key", actions)

    def type(self, text: str) -> None:
        self.press(*text)


def find_program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise BrowserError(f"{names[0]} is not installed; ./toy test --install-optional gets it")


def stop_group(leader: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class BrowserTest(unittest.TestCase):
    """A class's tests share the browser that TOY_BROWSER names. Any of its problems fails one."""

    browser: Browser
    prefers_dark = False

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser(os.environ["TOY_BROWSER"], cls.prefers_dark)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.take_problems(), [])

    @classmethod
    def serve(cls, folder: str | Path) -> str:
        """Serves a folder until the class's tests end. Gives its URL, with no `/` at the end."""
        handler = functools.partial(QuietHandler, directory=str(folder))
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"
