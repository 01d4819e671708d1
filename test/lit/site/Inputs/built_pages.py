"""What must hold of every page of the site in ./site, and needs no browser to see."""

import html
import re
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
SITE = Path("site")
PAGES = {page.name: page.read_text() for page in SITE.glob("*.html")}
LISTING = re.compile(
    r'<code>((?:(?!<code>).)*?)</code></pre></div>\s*<p><sup>From <a href="(.*?)"', re.S
)


def get_text(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


class BuiltPagesTest(unittest.TestCase):
    def test_each_listing_links_to_just_its_lines(self) -> None:
        listings = [found for page in PAGES.values() for found in LISTING.findall(page)]
        self.assertEqual(len(listings), sum(page.count("<sup>From ") for page in PAGES.values()))
        self.assertGreater(len(listings), 100)
        for markup, link in listings:
            with self.subTest(link):
                self.assertIn("#L", link, "the listing is no longer in its file")
                file, first, last = re.split(r"#L|-L(?=\d+$)", link)
                lines = (SITE / file).read_text().split('<span id="line-')[1:]
                listed = "".join(
                    line.partition(">")[2] for line in lines[int(first) - 1 : int(last)]
                )
                code = textwrap.dedent(get_text(listed.partition("</code>")[0]))
                self.assertEqual(code.split(), get_text(markup).split())

    def test_no_table_shows_the_escape_of_a_bar(self) -> None:
        cells = [cell for page in PAGES.values() for cell in re.findall(r"<td.*</td>", page)]
        self.assertIn("<td><code>||</code></td>", cells)
        self.assertEqual([cell for cell in cells if "\\|" in cell], [])

    def test_each_solution_is_linked_from_a_page_of_exercises(self) -> None:
        exercises = "".join(text for name, text in PAGES.items() if "exercises" in name)
        solutions = list(ROOT.glob("docs/exercises/*/solution.patch"))
        self.assertTrue(solutions)
        for solution in solutions:
            url = f"source/{solution.relative_to(ROOT)}.html"
            self.assertTrue(f'href="{url}"' in exercises, f"no link to {url}")
            shown = get_text((SITE / url).read_text())
            self.assertIn(" ".join(solution.read_text().split()), " ".join(shown.split()))


if __name__ == "__main__":
    unittest.main()
