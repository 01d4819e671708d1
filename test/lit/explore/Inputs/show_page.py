"""%show-page PAGE WHAT [NAME]: prints some of what a page of --explore holds, for FileCheck."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class Page:
    def __init__(self, path: str) -> None:
        html = Path(path).read_text(encoding="utf-8")
        self.data = json.loads(re.findall(r'type="application/json">(.*?)</script>', html)[0])
        self.source = self.data["source"].encode("utf-16-le")

    def quote(self, begin: int, end: int) -> str:
        return " ".join(self.source[2 * begin : 2 * end].decode("utf-16-le").split())

    def quote_place(self, offset: int) -> str:
        """The innermost span around it."""
        spans = self.data["spans"]
        return min(
            (self.quote(**s) for s in spans if s["begin"] <= offset < s["end"]), key=len, default=""
        )

    def get_text(self, line: int) -> str:
        return str(self.data["strings"][self.data["lineTexts"][line]])

    def replay(self) -> Iterator[tuple[dict[str, Any], list[int]]]:
        """Each stage and pass, with its lines. A pass's rewrites must add up to its diff."""
        for number, stage in enumerate(self.data["stages"], 1):
            lines = stage["lines"]
            yield stage, lines
            for run in self.data["passes"]:
                if run["stagesBefore"] == number:
                    stepped = lines
                    for rewrite in run["rewrites"]:
                        stepped = apply(stepped, rewrite["diff"])
                    lines = apply(lines, run["diff"])
                    assert stepped == lines or not run["rewrites"], run["name"]
                    yield run, lines

    def show_stages(self) -> Iterator[str]:
        for stage, _ in self.replay():
            yield stage["name"] + (" (idle)" if stage.get("diff") == [] else "")
        yield from (f"clone: {clone['name']}" for clone in self.data["clones"])
        yield from (f"error: {error['message']}" for error in self.data["errors"])
        yield from (f"note: {note}" for note in self.data["notes"])

    def show_spans(self) -> Iterator[str]:
        for span in sorted(self.data["spans"], key=lambda s: (s["begin"], -s["end"])):
            yield self.quote(**span)

    def find_lines(self, name: str) -> list[int]:
        return next(lines for stage, lines in self.replay() if stage["name"] == name)

    def show_text(self, name: str) -> Iterator[str]:
        return map(self.get_text, self.find_lines(name))

    def describe_link(self, line: int) -> str:
        return f"{self.get_text(line)} <- {self.quote_place(self.data['linePlaces'][line])}"

    def show_links(self, name: str) -> Iterator[str]:
        return map(self.describe_link, self.find_lines(name))

    def show_gradient(self, part: str) -> Iterator[str]:
        return map(self.describe_link, self.data[part])

    def show_schedules(self) -> Iterator[str]:
        for schedule in self.data["schedules"]:
            places = sorted({self.quote_place(place) for place in schedule["places"]}, key=len)
            yield f"{schedule['axes']}: {' > '.join(schedule['loops'])} <- {' | '.join(places)}"

    def show_steps(self, name: str) -> Iterator[str]:
        """Without their diffs, which take long to play back."""
        for run in self.data["passes"]:
            yield from (rewrite["rule"] for rewrite in run["rewrites"] if run["name"] == name)

    def show_rewrites(self, name: str) -> Iterator[str]:
        lines: list[int] = []
        for stage, after in self.replay():
            for rewrite in stage["rewrites"] if stage["name"] == name else []:
                yield f"{rewrite['rule'] or '(the rest)'} at {self.quote_place(rewrite['at'])}"
                for edit in rewrite["diff"]:
                    removed = lines[edit["start"] :][: edit["removed"]]
                    yield from ("- " + self.get_text(line) for line in removed)
                    yield from ("+ " + self.get_text(line) for line in edit["added"])
                lines = apply(lines, rewrite["diff"])
            lines = after


def apply(lines: list[int], diff: list[dict[str, Any]]) -> list[int]:
    lines = list(lines)
    for edit in reversed(diff):
        lines[edit["start"] : edit["start"] + edit["removed"]] = edit["added"]
    return lines


if __name__ == "__main__":
    for text in getattr(Page(sys.argv[1]), "show_" + sys.argv[2])(*sys.argv[3:]):
        print(text)
