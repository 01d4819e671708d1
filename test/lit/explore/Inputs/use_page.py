"""Clicks and types on pages of --explore. Anything on the browser's console fails a test."""

import html
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import BrowserTest

HERE = Path(__file__).parent
RULES = (HERE / "rules.js").read_text()
LAYER = (HERE / "layer.toy").read_bytes()
KMEANS = (HERE.parents[3] / "docs/examples/kmeans.toy").read_bytes()
GRADIENT = b"""def loss(w, x) { return sum(sqrt(x @ w + 1) / (x * x - 3)); }
def main() { print(grad(loss)(random(1, 64, 64), random(2, 64, 64))); }"""

SIZES = [(1280, 800), (950, 700), (390, 800)]

# The middle of one character of the source, found as a reader finds it: by the text on the screen.
FIND_CHARACTER = """
const [text, index] = arguments;
const code = all("#source .code").find(c => c.textContent.includes(text));
const box = getCharacterBox(code, code.textContent.indexOf(text) + index);
return [box.x + box.width / 2, box.y + box.height / 2];
"""


class PageTest(BrowserTest):
    # The preference is fixed when a browser starts, so each browser tries one.
    prefers_dark = os.environ["TOY_BROWSER"] == "firefox"

    def setUp(self) -> None:
        self.browser.resize(*SIZES[0])

    def write_page(
        self, source: bytes, *command: str, name: str = "a.toy", status: int = 0
    ) -> Path:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(source)
        run = subprocess.run([*command, name, "--explore=a.html"], cwd=folder, capture_output=True)
        self.assertEqual(run.returncode, status, run.stderr)
        return folder / "a.html"

    def explore(self, source: bytes, *command: str, name: str = "a.toy", status: int = 0) -> None:
        self.browser.point_at(0, 0)
        self.browser.open(self.write_page(source, *command, name=name, status=status))

    def ask(self, script: str, *arguments: Any) -> Any:
        return self.browser.run(RULES + script, *arguments)

    def check(self, rule: str, *arguments: Any, at_least: int) -> None:
        """Runs one of rules.js. It must have found so many things to look at."""
        found = self.ask(f"return {rule}(...arguments)", *arguments)
        self.assertEqual(found["wrong"], [])
        self.assertGreaterEqual(found["count"], at_least)

    def resize(self, width: int, height: int) -> None:
        self.browser.resize(width, height)
        self.browser.settle()

    def read(self, selector: str) -> list[str]:
        return self.browser.read(selector)

    def press(self, *keys: str) -> None:
        self.browser.press(*keys)

    def find_character(self, marked: str) -> list[float]:
        """A `^` stands before the character."""
        index = len(marked.partition("^")[0].encode("utf-16-le")) // 2
        return list(self.ask(FIND_CHARACTER, marked.replace("^", ""), index))

    def point_at(self, marked: str) -> None:
        self.browser.point_at(*self.find_character(marked))

    def click(self, marked: str) -> None:
        self.browser.click_at(*self.find_character(marked))

    def click_lit_row(self, stage: str) -> None:
        script = "const {x, y} = getBox(findReadable(arguments[0])[0].firstChild); return [x, y]"
        x, y = self.ask(script, f'[data-stage="{stage}"] .row[data-lit="own"]')
        self.browser.click_at(x + 9, y + 9)

    def open_stage(self, name: str) -> None:
        self.browser.click(f'.stage[data-stage="{name}"]')

    def get_lit(self, stage: str, level: str = "own") -> str:
        rows = self.read(f'.pane[data-stage="{stage}"] [data-lit="{level}"] .code')
        return "\n".join(row.strip() for row in rows)

    def get_lit_source(self) -> str:
        return "".join(self.read('#source [data-lit="own"]'))

    def has_focus(self, selector: str) -> bool:
        return bool(self.ask("return document.activeElement.matches(arguments[0])", selector))

    def has_preferred_theme(self) -> bool:
        colour = self.ask("return getComputedStyle(all('#source')[0]).backgroundColor")
        return (int(colour.partition("(")[2].split(",")[0]) < 128) == self.prefers_dark

    def test_whatever_is_lit_is_in_sight(self) -> None:
        self.explore(KMEANS, "toyc-ch6")
        for size in SIZES[0], SIZES[-1]:
            with self.subTest(size):
                self.resize(*size)
                self.press("Escape", "Home")
                self.check("checkEveryExpressionIsInSight", at_least=60)

    def test_every_line_shows_its_source_or_says_that_it_has_none(self) -> None:
        self.explore(KMEANS, "toyc-ch2")
        self.open_stage("Toy IR")
        self.resize(*SIZES[-1])
        self.check("checkEveryLineLeadsToItsSource", at_least=70)
        self.assertEqual(self.read("#status"), ["This line has no source location."])

    def test_an_error_far_to_the_right_is_in_sight(self) -> None:
        line = b"def main() { print(" + b"1 + " * 30 + b"ones(2) * ones(3)); }"
        self.explore(b"\n" * 99 + line + b"\n" * 99, "toyc-ch4", status=1)
        for size in SIZES:
            self.resize(*size)
            script = "return all('.mistake').map(n => isInSight(n) && hasNumberInSight(n))"
            self.assertEqual(self.ask(script), [True], size)

    def test_the_operation_itself_is_shown_first(self) -> None:
        self.explore(GRADIENT, "toyc", "--offload-above=0")
        instructions = {
            f"toy.{name}": rf"\b(toy\.{name}|\w+\.{late}f|f{late}|v?{late}[sp]d|{late}\.rn)\b"
            for name, late in [("div", "div"), ("mul", "mul"), ("add", "add"), ("sum", "add")]
        }
        instructions |= {"toy.sqrt": "sqrt", "toy.matmul": r"matmul|fma|mul(f|[sp]d|\.rn)|fmul"}
        self.check("checkOperationsComeFirst", instructions, at_least=25)

    def test_every_rewrite_and_pass_opens_at_a_change(self) -> None:
        source = b"def main() { var a = random(1, 99); print(a / 4 + 1); print(sum(a), a / 4); }"
        self.explore(source, "toyc-ch5", "-opt")
        self.open_stage("canonicalize")
        self.press(".")
        self.resize(950, 400)
        self.check("checkChangesAreInSight", "]", at_least=5)
        self.press("a", ".")
        self.check("checkChangesAreInSight", ".", at_least=12)

    def test_a_rewrite_holds_its_expression_only_while_it_is_shown(self) -> None:
        self.explore(LAYER, "toyc-ch5", "-opt")
        self.open_stage("canonicalize")
        self.press(".")
        self.assertEqual(self.get_lit_source(), "() / ")
        self.open_stage("fuse")
        self.assertEqual(self.get_lit_source(), "")
        for _ in range(3):
            self.press("n")
            self.assertEqual(len(self.read(".cursor:is(.added, .removed)")), 1)

    def test_what_the_reader_holds_stays_until_it_is_let_go(self) -> None:
        self.explore(LAYER, "toyc-ch5", "-opt")
        self.assertFalse(self.browser.is_shown("#let-go"))
        self.click("(a ^* b")
        self.browser.click('[data-topic="Rewrites"] .chip')
        self.assertEqual(self.read("#rule"), ["fuse"])
        self.press("a")
        self.assertEqual(self.get_lit_source(), "a * b")
        self.browser.click("#let-go")
        self.assertEqual(self.get_lit_source(), "")

    def test_nothing_is_cut_at_any_width(self) -> None:
        self.explore(GRADIENT, "toyc-ch5", "-opt", name="a-folder/with-a-name-of-some-length.toy")
        self.click("x ^@ w")
        for stage in ["All levels", "fuse"]:
            self.resize(*SIZES[0])
            self.open_stage(stage)
            for size in SIZES:
                with self.subTest(stage=stage, size=size):
                    self.resize(*size)
                    self.check("checkNothingIsCut", at_least=8)

    def test_a_phone_has_a_menu_of_stages(self) -> None:
        self.explore(LAYER, "toyc-ch4")
        self.resize(*SIZES[-1])
        self.ask("all('#stage-menu')[0].focus()")
        self.press("ArrowDown", "ArrowDown")
        self.assertEqual(self.read("#detail-name"), ["AST"])
        self.press("]")
        self.assertEqual(self.read("#stage-menu :checked"), ["Toy IR"])

    def test_the_arrows_go_on_from_the_page_that_is_in_sight(self) -> None:
        self.explore(KMEANS, "toyc-ch2")
        self.open_stage("AST")
        self.resize(950, 400)
        for pane in ["#source", "#detail"]:
            self.ask("all(arguments[0])[0].focus()", f"{pane} .scroller")
            self.press("Home", "Escape", "ArrowDown", "PageDown", "PageDown")
            get_top = f"return all('{pane} .scroller')[0].scrollTop"
            top = self.ask(get_top)
            self.assertGreater(top, 100)
            self.press("ArrowDown")
            self.assertGreaterEqual(self.ask(get_top), top)
            self.assertTrue(self.ask("return isLitSourceInSight()"))

    def test_the_focus_is_never_lost_or_far_from_the_listing(self) -> None:
        self.explore(LAYER, "toyc-ch5", "-opt")
        self.click("(a ^* b")
        self.press("Tab")
        for key in ["]", "a", "Enter", "[", "[", ".", "d", "a", ".", "Escape", "a"]:
            self.press(key)
            self.assertTrue(self.has_focus("#right .scroller"), key)
        self.click("(a ^* b")
        self.ask("all('#about .chip')[0].focus()")
        self.press("Enter")
        self.assertTrue(self.has_focus("#detail .scroller"))
        self.press("Shift+Tab")
        self.assertTrue(self.has_focus("#source .scroller"))

    def test_tab_stops_once_in_a_list(self) -> None:
        self.explore(LAYER, "toyc-ch4")
        self.open_stage("AST")
        self.press("ArrowDown", "Enter")
        self.assertEqual(self.read("#detail-name"), ["Toy IR"])
        self.press("Tab")
        self.assertTrue(self.has_focus("#about summary"))

    def test_overloads_have_different_labels(self) -> None:
        source = b"""host def side() { return 1; }
          device def side() { return 2; }
          kernel def table() { return side(); }
          def main() { print(side(), table[2]()); }"""
        self.explore(source, "toyc")
        self.assertEqual(
            self.read("#clone-list .link"), ["host side", "device side", "kernel table"]
        )

    def test_a_reload_keeps_the_stage_and_the_theme(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.assertTrue(self.has_preferred_theme())
        self.open_stage("cse")
        self.press("t")
        self.browser.reload()
        self.assertEqual(self.read("#detail-name"), ["cse"])
        self.assertFalse(self.has_preferred_theme())

    def test_line_numbers_can_be_read(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.click("^layer(x, w, b)")
        for key in "]]]]tt":
            self.press(key)
            self.check("checkContrast", ".gutter", at_least=30)

    def test_two_pages_in_sandboxed_frames_share_nothing(self) -> None:
        page = self.write_page(LAYER, "toyc-ch4", "-opt")
        frame = '<iframe sandbox="allow-scripts" width="1200" height="380" srcdoc="{}"></iframe>'
        frame = frame.format(html.escape(page.read_text(encoding="utf-8")))
        page.write_text(f'<!DOCTYPE html><meta charset="utf-8">{frame * 2}', encoding="utf-8")
        self.browser.open(page)
        self.assertTrue(self.has_focus("body"))
        self.browser.enter_frame(0)
        self.click("x ^@ w")
        self.browser.type("]]t")
        self.assertEqual(self.read("#detail-name"), ["AST"])
        self.assertEqual((self.get_lit_source(), self.has_preferred_theme()), ("x @ w", False))
        self.browser.enter_frame(1)
        self.assertFalse(self.browser.is_shown("#detail"))
        self.assertEqual((self.get_lit_source(), self.has_preferred_theme()), ("", True))

    def test_an_expression_shows_its_schedule_and_its_gradient(self) -> None:
        self.explore(GRADIENT, "toyc-ch5", "-opt")
        self.click("x ^@ w")
        self.assertIn("i < 64, dot j < 64, k < 64", self.read(".schedule .axes"))
        self.assertIn("vector k", self.read(".schedule li"))
        self.assertEqual(self.read('[data-topic="Forward"] .keyword'), ["toy.matmul"])
        self.assertIn("toy.transpose", self.read('[data-topic="Backward"] .keyword'))
        self.browser.click('[data-topic="Backward"] button')
        self.assertEqual(self.read("#detail-name"), ["grad"])
        self.assertIn("toy.transpose", self.read("#detail .cursor")[0])
        self.click("^loss(w, x)")
        self.assertEqual(len(self.read(".schedule")), 1)
        self.browser.click('[data-topic="Schedule"] .more')
        self.assertGreater(len(self.read(".schedule")), 1)
        self.click("w ^+ 1")
        self.assertIn("passes through", self.read('[data-topic="Backward"]')[0])

    def test_a_click_lights_every_level_and_each_leads_back(self) -> None:
        self.explore(LAYER, "toyc")
        for marked in ["(^a * b", "(a^ * b", "(a * ^b", "(a ^* b"]:
            self.press("Escape")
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
        for stage in ["AST", "Toy IR", "Loops", "LLVM IR, optimised", "Assembly", "PTX"]:
            self.browser.point_at(0, 0)
            self.press("Escape")
            self.assertEqual(self.get_lit_source(), "")
            self.point_at("(a ^* b")
            self.click_lit_row(stage)
            self.assertTrue(self.get_lit_source().startswith("a * b"), stage)

    def test_pointing_lights_and_a_click_holds(self) -> None:
        self.explore(LAYER, "toyc-ch2")
        self.point_at("x @ w ^+ b")
        self.assertRegex(self.get_lit("Toy IR"), r"\A%\d+ = toy.add [^\n]*\Z")
        self.assertRegex(self.get_lit("Toy IR", "near"), r"\A%\d+ = toy.matmul [^\n]*\Z")
        self.browser.point_at(0, 0)
        self.assertEqual(self.get_lit("Toy IR"), "")
        self.click("x ^@ w")
        self.point_at("^maximum")
        self.assertIn("toy.matmul", self.get_lit("Toy IR"))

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
        self.click_lit_row("Loops")
        self.assertEqual(self.get_lit_source(), "a * b" + "b * a")

    def test_an_inlined_call_lights_the_callee(self) -> None:
        self.explore(b"def f(x) { return sqrt(x); }\ndef main() { print(f(ones(2))); }", "toyc-ch6")
        self.click("^f(ones")
        self.assertIn("math.sqrt", self.get_lit("Loops", "near"))

    def test_passes_are_diffs_and_idle_ones_are_folded(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.assertFalse(self.browser.is_shown('[data-stage="remove-early-returns"]'))
        self.open_stage("canonicalize")
        self.assertIn("toy.div", "".join(self.read("#detail .removed")))
        self.assertIn("toy.mul", "".join(self.read("#detail .added")))
        self.press("d")
        self.assertNotIn("toy.div", "".join(self.read("#detail .row")))

    def test_rewrites_can_be_stepped_through(self) -> None:
        self.explore(LAYER, "toyc-ch4", "-opt")
        self.open_stage("canonicalize")
        self.browser.click("#next-step")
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
        self.browser.click("#clone-list .chip:last-child")
        self.assertIn(f'toy.func private @"{names[1]}"', self.read("#detail .cursor")[0])
        self.browser.point_at(0, 0)
        script = "return all('#clone-list .chip').map(n => getComputedStyle(n).backgroundColor)"
        other, chosen = self.ask(script)
        self.assertNotEqual(other, chosen)
        self.press("[")
        self.assertEqual(self.ask(script), [other, other])

    def test_the_keyboard_is_enough(self) -> None:
        self.explore(LAYER, "toyc-ch5", "-opt")
        self.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight")
        self.assertEqual(self.get_lit_source(), "x @ w")
        self.assertIn("toy.matmul", self.get_lit("Toy IR"))
        self.browser.type("]]]n")
        self.assertEqual(self.read("#detail-name"), ["Toy IR"])
        self.assertIn("toy.matmul", self.read("#detail .cursor")[0])
        self.press("Tab", "ArrowDown")
        self.assertEqual(self.get_lit_source(), " + b")
        self.press("?")
        self.assertTrue(self.browser.is_shown("#help"))

    def test_text_stays_text(self) -> None:
        attack = "<!--<script></script><img src=x onerror=alert(1)> /* data */ &amp; \u2028"
        lines = [f"# {attack}", "def main() {", f'\tprint("é😀{attack[:30]}", [1] * 2);', "}"]
        source = "\r\n".join(lines).encode("utf-8-sig").replace(b"# ", b"# \xff\xe2\x82")
        name = '</script><b>"&é.toy'
        self.resize(1600, 800)
        self.explore(source, "toyc", name=name)
        lines[0] = lines[0].replace("# ", "# " + "\ufffd" * 3)
        self.assertEqual("".join(self.read("#source .code")), "".join(lines))
        self.assertEqual(self.read("#file"), [name])
        self.assertEqual(self.read("img, b"), [])
        self.click("] ^* 2")
        self.assertEqual(self.get_lit_source(), " * ")
        self.assertIn("toy.mul", self.get_lit("Toy IR"))

    def test_the_stages_before_an_error_are_shown(self) -> None:
        self.explore(LAYER.replace(b"ones(10)", b"ones(9)"), "toyc", status=1)
        self.assertIn("line 3: error: shapes <256, 10> and <9>", self.read("#errors")[0])
        self.assertEqual(self.read(".stopped"), ["An error stopped specialize."])
        self.assertEqual(self.read("#source .mistake"), ["+"])
        self.assertIn("toy.add", self.get_lit("Toy IR"))
        self.explore(b"def main() {\n  print(1 +);\n}", "toyc", status=1)
        self.assertIn("line 2: error: expected an expression", self.read("#errors")[0])
        self.assertIn("print", self.get_lit("Tokens"))

    def test_odd_inputs_give_a_page(self) -> None:
        for source, name, status in [(b"", "a.toy", 0), (b"\0", "a.toy", 1), (b"?", "a.mlir", 1)]:
            self.explore(source, "toyc", name=name, status=status)
            self.press("ArrowDown", *"]].,npda")
            self.assertEqual(self.browser.is_shown("#errors"), status == 1)

    def test_ir_as_the_input_is_linked_by_line(self) -> None:
        ir = subprocess.check_output(["toyc", "-emit=mlir"], input=LAYER)
        self.explore(ir, "toyc-ch5", name="a.mlir")
        self.click("toy.^maximum")
        self.assertRegex(self.get_lit("Toy IR"), r"\A%\d+ = toy.maximum [^\n]*\Z")
        self.assertEqual(self.read("#clone-list .link"), ["layer"])

    def test_a_long_program_is_drawn_only_where_it_is_seen(self) -> None:
        lines = [f"  a = a * {i} + 1;" for i in range(500)]
        source = "\n".join(["def main() { var a = ones(9);", *lines, "print(a); }"])
        self.explore(source.encode(), "toyc-ch5", "-opt")
        self.assertLess(len(self.read(".row")), 300)
        self.press("End")
        self.click("* ^498")
        self.assertIn("4.980000e+02", self.get_lit("Toy IR"))


if __name__ == "__main__":
    unittest.main()
