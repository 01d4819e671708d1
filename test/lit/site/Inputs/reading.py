"""Searches, follows links, copies and resizes on the site in ./site, opened from the disk."""

import re
import unittest
from pathlib import Path
from typing import Any

from browser import BrowserTest

SITE = Path("site").resolve()
SMALL_PAGE = "source/common.html"
GLOSSARY = Path(__file__).resolve().parents[4] / "docs/glossary.md"

# Text arrives with no key pressed, as when it is pasted with the mouse.
PASTE_QUERIES = """
const input = document.querySelector("#finder input"), hits = {};
input.focus();
for (const query of arguments[0]) {
  input.select();
  document.execCommand("insertText", false, query);
  await new Promise(resolve => setTimeout(resolve));
  hits[query] = [...document.querySelectorAll("#finder a")].map(a => a.href.split("/site/").at(-1));
}
return hits;
"""

# Lays each page's article out in the open page, which is far quicker than opening them all.
FIND_WHAT_DOES_NOT_FIT = """
const article = document.querySelector("article"), faults = [];
for (const [url, html] of arguments[0]) {
  article.innerHTML = html;
  for (const details of article.querySelectorAll("details")) details.open = true;
  const report = (what, node) => faults.push(`${url}: ${what}: ${node.textContent.slice(0, 60)}`);
  const range = new Range();
  for (const code of article.querySelectorAll("td code")) {
    range.selectNodeContents(code);
    const isBroken = new Set([...range.getClientRects()].map(box => box.top)).size > 1;
    if (isBroken) report("code breaks", code);
  }
  for (const node of article.querySelectorAll("pre > code, table"))
    if (node.scrollWidth > node.clientWidth + 1) report("scrolls sideways", node);
}
return faults;
"""


def read_article(page: Path) -> str:
    html = page.read_text()
    return html[html.index("<h1") : html.index("</article>")]


class ReadingTest(BrowserTest):
    maxDiff = None

    def open(self, url: str, width: int = 1280) -> None:
        self.browser.resize(width, 400)  # A low window is quicker to draw.
        self.browser.open(f"{SITE.as_uri()}/{url}")

    def search(self, *queries: str) -> Any:
        """For each query, the addresses of its hits."""
        self.open(SMALL_PAGE)
        self.browser.click("#finder input")
        self.browser.wait_until("document.querySelector('#finder').matches('.open')")
        return self.browser.run(PASTE_QUERIES, queries)

    def take_half(self, items: list[Any]) -> list[Any]:
        """The two browsers share a sweep of the whole book between them."""
        return items[self.browser.name == "firefox" :: 2]

    def wait_for_page(self, ending: str) -> None:
        script = "location.href.endsWith(arguments[0]) && document.readyState == 'complete'"
        self.browser.wait_until(script, ending)

    def read_marked_lines(self) -> str:
        """They must start in sight, below the header."""
        self.browser.wait_until(
            """(line => { const box = line.getBoundingClientRect();
                 return line.contains(document.elementFromPoint(box.x + 20, box.y + 5)); })(
               document.querySelector(".marked"))"""
        )
        return "".join(self.browser.read(".marked"))

    def copy_block(self, text: str) -> str:
        """Clicks the button of the first block with this text, and pastes into a text area."""
        self.browser.run(
            """const blocks = [...document.querySelectorAll(".highlight")];
               const block = blocks.find(block => block.textContent.includes(arguments[0]));
               document.querySelector("#chosen")?.removeAttribute("id");
               document.querySelector("textarea")?.remove();
               block.id = "chosen";
               block.after(document.createElement("textarea"));
               block.scrollIntoView({ block: "center" });""",
            text,
        )
        button = "#chosen [data-clipboard-target]"
        self.browser.wait_until("!!document.querySelector(arguments[0])", button)
        self.browser.click(button)
        self.browser.click("textarea")
        self.browser.press("Control+v")
        return str(self.browser.wait_until("document.querySelector('textarea').value"))

    def test_each_term_of_the_glossary_leads_first_to_its_explanation(self) -> None:
        entries = re.findall(
            r"^## (.*?)(?: \(.*\))?\n(?s:.*?)\]\((.*?)\)", GLOSSARY.read_text(), re.M
        )
        self.assertEqual(len(entries), GLOSSARY.read_text().count("\n## "))
        places = {term: link.replace(".md", ".html") for term, link in self.take_half(entries)}
        hits = self.search(*places)
        self.assertEqual({term: hits[term][0] for term in places}, places)

    def test_words_options_and_code_lead_first_to_their_explanation(self) -> None:
        places = {
            "broadcast": "ch2-types.html#",
            "SSA": "ch2-ir.html#",
            "fusion": "ch5-fusion.html",
            "specialization": "ch4-specialize.html",
            "--check-passes": "toyc.html#finding-a-wrong-pass",
            "-opt": "toyc.html#options",
            "--print-after": "toyc.html#",
            "toy.for": "ch2-regions.html#",
            "while": "ch2-regions.html#",
            "cumsum": "language.html#builtins",
            "||": "language.html#operators",
            "Parser::parseBinary": "ch1-parser.html#",
            "Lexer.cpp": "source/ch1/Lexer.cpp.html",
        }
        hits = self.search(*places)
        self.assertEqual({query: hits[query][0][: len(p)] for query, p in places.items()}, places)

    def test_a_query_is_only_text(self) -> None:
        hits = self.search("x[", "(*", "\\", "<img src=x onerror=alert(1)>", "zzyzx")
        self.assertTrue(hits["x["])
        self.assertEqual(hits["zzyzx"], [])
        self.assertEqual(self.browser.read("#finder p"), ["No places"])

    def test_keys_alone_find_a_line_that_no_page_lists(self) -> None:
        self.open("source/ch1/Lexer.h.html")
        self.browser.type('/#include "ch7/Chapter7.h"')
        self.browser.wait_until("document.querySelector('#finder a')?.text.includes('Chapter7')")
        self.browser.press("ArrowDown")
        url = self.browser.run("return document.activeElement.href")
        self.browser.press("Enter")
        self.wait_for_page(url)
        self.assertIn("#include", self.read_marked_lines())

    def test_enter_opens_the_first_hit_on_a_phone(self) -> None:
        self.open(SMALL_PAGE, width=390)
        self.browser.click("#finder input")
        self.browser.type("cumsum")
        self.browser.press("Enter")
        self.wait_for_page("language.html#builtins")

    def test_a_listing_opens_its_file_with_its_lines_marked(self) -> None:
        self.open("ch1-parser.html")
        link = "sup a[href*='ParseExpressions.cpp']"
        listing, url = self.browser.run(
            """const link = document.querySelector(arguments[0]);
               link.scrollIntoView({ block: "center" });
               const block = link.closest("p").previousElementSibling;
               return [block.querySelector("code").textContent, link.href];""",
            link,
        )
        self.browser.click(link)
        self.wait_for_page(url)
        self.assertEqual(self.read_marked_lines().split(), listing.split())

    def test_the_copy_button_takes_what_a_reader_would_type(self) -> None:
        self.open("toyc.html")
        commands = [
            "toyc flip.toy -emit=mlir -o flip.mlir",
            "toyc flip.mlir --passes=inline,canonicalize",
            "toyc flip.mlir --passes=fuse",
        ]
        self.assertEqual(self.copy_block("--passes=fuse").splitlines(), commands)
        program = ["def main() {", "  var x = [1, 1] / [1, 0];", "  print(x * 0);", "}"]
        self.assertEqual(self.copy_block("var x = [1, 1]").splitlines(), program)

        self.open("ch4-gradients.html")
        transcript = next(text for text in self.browser.read("pre code") if "\\\n" in text)
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", transcript, re.M)
        self.assertEqual(self.copy_block("\\\n"), "\n".join(commands))

        self.open("repl.html")
        session = next(text for text in self.browser.read("pre code") if "toy> " in text)
        inputs = re.findall(r"^(?:toy|\.\.\.)> ?(.*)", session, re.M)
        self.assertEqual(self.copy_block("toy> ").splitlines(), inputs)

    def test_nothing_scrolls_sideways_or_breaks_in_a_word_at_1280_pixels(self) -> None:
        self.open(SMALL_PAGE)
        pages = self.take_half(sorted(SITE.glob("*.html")))
        pages.append(SITE / "source/ch2/dialect/ElementwiseOps.cpp.html")
        articles = [(page.name, re.sub("<img.*?>", "", read_article(page))) for page in pages]
        self.assertEqual(self.browser.run(FIND_WHAT_DOES_NOT_FIT, articles), [])

    def test_a_phone_can_show_a_picture_at_full_size(self) -> None:
        self.open("ch1-parser.html", width=390)
        measure = """const picture = document.querySelector("article img");
                     picture.scrollIntoView({ block: "center" });
                     return [picture.width / picture.naturalWidth, document.body.scrollWidth];"""
        self.assertLess(self.browser.run(measure)[0], 1)
        self.browser.click(".enlarge")
        scale, page_width = self.browser.run(measure)
        self.assertEqual(scale, 1)
        self.assertLessEqual(page_width, 390)
        self.browser.click(".enlarge")
        self.assertLess(self.browser.run(measure)[0], 1)


if __name__ == "__main__":
    unittest.main()
