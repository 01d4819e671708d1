"""Clicks and types on pages of --explore. Anything on the browser's console fails a test."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

LAYER = (Path(__file__).parent / "layer.toy").read_bytes()

# The middle of one character of the source, found as a reader finds it: by the text on the screen.
FIND_CHARACTER = """
const [text, index] = arguments;
const lines = [...document.querySelectorAll("#source .code")];
const code = lines.find(c => c.textContent.includes(text));
let offset = code.textContent.indexOf(text) + index;
const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
while (walker.nextNode().length <= offset) offset -= walker.currentNode.length;
const range = new Range();
range.setStart(walker.currentNode, offset);
range.setEnd(walker.currentNode, offset + 1);
const box = range.getBoundingClientRect();
return [box.x + box.width / 2, box.y + box.height / 2];
"""

# Only what is not scrolled out of its pane.
FIND_IN_SIGHT = """
return [...document.querySelectorAll(arguments[0])].filter(node => {
  const [box, pane] = [node, node.closest(".scroller")].map(n => n.getBoundingClientRect());
  return box.height > 0 && box.top >= pane.top - 1 && box.bottom <= pane.bottom + 1;
});
"""


def start_browser() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1500,1100"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)


class PageTest(unittest.TestCase):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def explore(self, source: bytes, *command: str, name: str = "a.toy", status: int = 0) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(source)
        run = subprocess.run([*command, name, "--explore=a.html"], cwd=folder, capture_output=True)
        self.assertEqual(run.returncode, status, run.stderr)
        self.point_at_spot(0, 0).perform()
        self.browser.get((folder / "a.html").as_uri())

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def read(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)"
        return list(self.browser.execute_script(script, selector))

    def point_at_spot(self, x: float, y: float) -> Any:
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(int(x), int(y))
        return actions

    def point_at(self, marked: str) -> Any:
        """A `^` stands before the character to point at."""
        index = len(marked.partition("^")[0].encode("utf-16-le")) // 2
        spot = self.browser.execute_script(FIND_CHARACTER, marked.replace("^", ""), index)
        return self.point_at_spot(*spot)

    def click(self, marked: str) -> None:
        self.point_at(marked).click().perform()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def open_stage(self, name: str) -> None:
        self.find(f'.stage[data-stage="{name}"]').click()

    def get_lit(self, stage: str, level: str = "own") -> str:
        rows = self.read(f'.pane[data-stage="{stage}"] [data-lit="{level}"] .code')
        return "\n".join(row.strip() for row in rows)

    def get_lit_source(self) -> str:
        return "".join(self.read('#source [data-lit="own"]'))

    def find_in_sight(self, selector: str) -> list[Any]:
        return list(self.browser.execute_script(FIND_IN_SIGHT, selector))

    def test_a_click_lights_every_level(self) -> None:
        self.explore(LAYER, "toyc")
        for marked in ["(^a * b", "(a^ * b", "(a * ^b", "(a ^* b"]:
            self.press(Keys.ESCAPE)
            self.click(marked)
            self.assertEqual(self.get_lit_source(), "a * b")
        self.assertEqual(self.get_lit("AST"), "BinOp: *\nvar: a\nvar: b")
        self.assertRegex(self.get_lit("Toy IR"), r"\A%\d+ = toy.mul [^\n]*\Z")
        for stage, product, total in [
            ("Loops", "arith.mulf", "arith.addf"),
            ("LLVM IR, optimised", "fmul", "fadd"),
            ("Assembly", "mulpd", "addpd"),
            ("PTX", "mul.rn.f64", "add.rn.f64"),
        ]:
            self.assertIn(product, self.get_lit(stage))
            self.assertNotIn(total, self.get_lit(stage))
            self.assertTrue(self.find_in_sight(f'[data-stage="{stage}"] .row[data-lit="own"]'))

    def test_pointing_lights_and_a_click_holds(self) -> None:
        self.explore(LAYER, "toyc-ch2")
        self.point_at("x @ w ^+ b").perform()
        self.assertRegex(self.get_lit("Toy IR"), r"\A%\d+ = toy.add [^\n]*\Z")
        self.assertRegex(self.get_lit("Toy IR", "near"), r"\A%\d+ = toy.matmul [^\n]*\Z")
        self.point_at_spot(0, 0).perform()
        self.assertEqual(self.get_lit("Toy IR"), "")
        self.click("x ^@ w")
        self.point_at("^maximum").perform()
        self.assertIn("toy.matmul", self.get_lit("Toy IR"))

    def test_each_level_leads_back_to_the_source(self) -> None:
        self.explore(LAYER, "toyc")
        for stage in ["AST", "Toy IR", "Loops", "LLVM IR, optimised", "Assembly", "PTX"]:
            self.click("(a ^* b")
            [row, *_] = self.find_in_sight(f'[data-stage="{stage}"] [data-lit="own"] .gutter')
            self.press(Keys.ESCAPE)
            self.assertEqual(self.get_lit_source(), "")
            row.click()
            self.assertTrue(self.get_lit_source().startswith("a * b"), stage)

    def test_the_second_use_of_a_shared_nest_is_lit(self) -> None:
        source = b"""def main() {
          var a = random(1, 256, 256);
          var b = random(2, 256, 256);
          save("first.npy", a * b + 1);
          save("second.npy", b * a + 2);
          print(a, b);
        }"""
        # With a small cache, the first would share its loop with `random` instead.
        self.explore(source, "toyc", "--disable-pass=fuse-rows")
        self.click("b ^* a")
        for stage, product in [("Loops", "mulf"), ("Assembly", "mulpd"), ("PTX", "mul.rn.f64")]:
            self.assertIn(product, self.get_lit(stage))
        self.find_in_sight('[data-stage="Loops"] [data-lit="own"] .gutter')[0].click()
        self.assertEqual(self.get_lit_source(), "a * b" + "b * a")

    def test_an_inlined_call_lights_the_callee(self) -> None:
        self.explore(b"def f(x) { return sqrt(x); }\ndef main() { print(f(ones(2))); }", "toyc-ch6")
        self.click("^f(ones")
        self.assertIn("math.sqrt", self.get_lit("Loops", "near"))

    def test_passes_are_diffs_and_idle_ones_are_folded(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.assertFalse(self.find('[data-stage="remove-early-returns"]').is_displayed())
        self.open_stage("canonicalize")
        self.assertIn("toy.div", "".join(self.read("#detail .removed")))
        self.assertIn("toy.mul", "".join(self.read("#detail .added")))
        self.press("d")
        self.assertNotIn("toy.div", "".join(self.read("#detail .row")))

    def test_rewrites_can_be_stepped_through(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.open_stage("canonicalize")
        self.find("#next-step").click()
        self.assertEqual(self.read("#rule"), ["divide-by-multiplying"])
        self.assertRegex("|".join(self.read("#detail .removed")), r"\A[^|]*toy.div[^|]*\Z")
        self.press(".")
        self.assertEqual(self.read("#rule"), ["double-transpose"])
        self.assertEqual(self.get_lit_source(), "transpose()")
        self.assertNotIn("toy.div", "".join(self.read("#detail .row")))
        self.press(",")
        self.assertIn("toy.div", "".join(self.read("#detail .removed")))

    def test_clones_are_listed_and_lead_to_their_ir(self) -> None:
        self.explore(LAYER, "toyc-ch4")
        names = ["layer(<256, 256>, <256, 256>, <256>)", "layer(<256, 256>, <256, 10>, <10>)"]
        self.assertEqual(self.read("#clone-list button"), ["layer", *names])
        self.find("#clone-list .chip:last-child").click()
        self.assertIn(f'toy.func private @"{names[1]}"', self.read("#detail .cursor")[0])

    def test_the_keyboard_is_enough(self) -> None:
        self.explore(LAYER, "toyc-ch5", "-opt")
        self.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
        self.assertEqual(self.get_lit_source(), "x @ w")
        self.assertIn("toy.matmul", self.get_lit("Toy IR"))
        self.press("]]]n")
        self.assertEqual(self.read("#detail-name"), ["Toy IR"])
        self.assertIn("toy.matmul", self.read("#detail .cursor")[0])
        for _ in range(40):
            if self.browser.switch_to.active_element != self.find("#detail .scroller"):
                self.press(Keys.TAB)
        self.press(Keys.DOWN)
        self.assertEqual(self.get_lit_source(), " + b")
        self.press("?")
        self.assertTrue(self.find("#help").is_displayed())

    def test_light_and_dark(self) -> None:
        def get_brightness() -> int:
            colour = self.find("#source").value_of_css_property("background-color")
            return int(colour.partition("(")[2].split(",")[0])

        for scheme in ["dark", "light"]:
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.explore(LAYER, "toyc-ch1")
            self.assertEqual(get_brightness() < 128, scheme == "dark")
            self.press("t")
            self.assertEqual(get_brightness() < 128, scheme == "light")

    def test_text_stays_text(self) -> None:
        attack = "<!--<script></script><img src=x onerror=alert(1)> /* data */ &amp; \u2028"
        lines = [f"# {attack}", "def main() {", f'\tprint("é😀{attack[:30]}", [1] * 2);', "}"]
        source = "\r\n".join(lines).encode("utf-8-sig").replace(b"# ", b"# \xff\xe2\x82")
        name = '</script><b>"&é.toy'
        self.explore(source, "toyc", name=name)
        lines[0] = lines[0].replace("# ", "# " + "\ufffd" * 3)
        self.assertEqual(self.read("#source .code"), lines)
        self.assertEqual(self.read("#file"), [name])
        self.assertEqual(self.read("img, b"), [])
        self.click("] ^* 2")
        self.assertEqual(self.get_lit_source(), " * ")
        self.assertIn("toy.mul", self.get_lit("Toy IR"))

    def test_the_stages_before_an_error_are_shown(self) -> None:
        self.explore(LAYER.replace(b"ones(10)", b"ones(9)"), "toyc", status=1)
        self.assertIn("line 3: error: shapes <256, 10> and <9>", self.find("#errors").text)
        self.assertEqual(self.read(".stopped"), ["An error stopped specialize."])
        self.assertEqual(self.read("#source .mistake"), ["+"])
        self.assertIn("toy.add", self.get_lit("Toy IR"))
        self.explore(b"def main() {\n  print(1 +);\n}", "toyc", status=1)
        self.assertIn("line 2: error: expected an expression", self.find("#errors").text)
        self.assertIn("print", self.get_lit("Tokens"))

    def test_odd_inputs_give_a_page(self) -> None:
        for source, name, status in [(b"", "a.toy", 0), (b"\0", "a.toy", 1), (b"?", "a.mlir", 1)]:
            self.explore(source, "toyc", name=name, status=status)
            self.press(Keys.DOWN, *"]].,npda")
            self.assertEqual(self.find("#errors").is_displayed(), status == 1)

    def test_ir_as_the_input_is_linked_by_line(self) -> None:
        ir = subprocess.check_output(["toyc", "-emit=mlir"], input=LAYER)
        self.explore(ir, "toyc-ch5", name="a.mlir")
        self.click("toy.^maximum")
        self.assertRegex(self.get_lit("Toy IR"), r"\A%\d+ = toy.maximum [^\n]*\Z")
        self.assertEqual(self.read("#clone-list .link"), ["layer"])

    def test_a_long_program_is_drawn_only_where_it_is_seen(self) -> None:
        lines = [f"  a = a * {i} + 1;" for i in range(1000)]
        source = "\n".join(["def main() { var a = ones(9);", *lines, "print(a); }"])
        self.explore(source.encode(), "toyc-ch5", "-opt")
        self.assertLess(len(self.read(".row")), 500)
        self.browser.execute_async_script(
            "arguments[0].scrollTop = 1e6; arguments[0].onscroll = arguments[1]",
            self.find("#source .scroller"),
        )
        self.click("* ^998")
        self.assertIn("9.980000e+02", self.get_lit("Toy IR"))


if __name__ == "__main__":
    unittest.main()
