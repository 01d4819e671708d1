"""Runs docs/examples/tour.ipynb, and cells of our own, and opens the tour's explorers."""

import unittest
from pathlib import Path

import nbclient
import nbformat
from browser import BrowserTest

TOUR = Path(__file__).parents[4] / "docs/examples/tour.ipynb"
CELLS = {
    "load": "%load_ext toyc",
    "first": '%%toy\nimport "std.toy";\nvar a = 1;\ndef g(x) { return x + a; }',
    "second": "%%toy\nvar b = a * 10;\ndef f(x) { return g(x) + b; }\ndef main() { print(f(0)); }",
    "again": "%%toy\nvar a = 2;\ndef g(x) { return sign(x); }",
    "call": "print(f(-5), round(0.5))",
    "wrong": "%%toy\ndef g(x) { return y; }",
    "after": "print(f(-5))",
    "failing": '%%toy\ndef main() { var i = load("none.npy", 1); }',
    "option": "%%toy --explode\ndef main() {}",
    "no main": "%%toy --explore\ndef h() {}",
}


def get_text(cell):
    return "".join(out.get("text") or "\n".join(out["traceback"]) for out in cell.outputs)


class Notebook(BrowserTest):
    def test_cells_build_on_each_other(self):
        book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
        nbclient.execute(book, allow_errors=True)
        said = dict(zip(CELLS, map(get_text, book.cells)))
        self.assertEqual(said["first"] + said["again"], "")
        self.assertEqual(said["second"], "11.000000 \n")
        self.assertEqual((said["call"], said["after"]), ("19.0 0\n", "19.0\n"))
        self.assertRegex(
            said["wrong"],
            r"^CompileError: <cell 4>:2:19: error: unknown variable 'y'.*\n.*\n {18}\^$",
        )
        self.assertRegex(said["failing"], r"^RunError: <cell 5>:2:22: .*none.npy.*\n.*\n {21}\^$")
        self.assertIn("takes only --explore", said["option"])
        self.assertIn("needs a main", said["no main"])

    def test_the_tour(self):
        tour = nbclient.execute(nbformat.read(TOUR, 4))
        outputs = [out for cell in tour.cells for out in cell.get("outputs", [])]
        text = "".join(out.get("text", "") for out in outputs)
        for mark in ["toy.matmul", "scf.for", "fmul", "0.000000 1.381773 0.077004"]:
            self.assertIn(mark, text)
        self.assertRegex(text, r"the loss falls from 0\.5\d+ to 0\.00\d+")
        self.assertIn("image/png", outputs[-1].data)

        frames = [out.data["text/html"] for out in outputs if "text/html" in out.get("data", {})]
        Path("tour.html").write_text(
            "<!DOCTYPE html><meta charset=utf-8>" + "".join(frames), "utf-8"
        )
        self.browser.resize(1280, 1400)
        self.browser.open(Path("tour.html"))
        self.browser.enter_frame(0)
        self.assertIn("tanh(x @ w + b)", "".join(self.browser.read("#source .code")))
        self.browser.click("#source h2")
        self.browser.type("]]")
        self.assertEqual(self.browser.read("#detail-name"), ["AST"])
        self.browser.enter_frame(1)
        self.assertIn("grad(height)", "".join(self.browser.read("#source .code")))
        self.assertFalse(self.browser.is_shown("#detail"))


unittest.main()
