"""The explorer's page, as a value that a notebook can show."""

from __future__ import annotations

import html
import os


class Page:
    def __init__(self, text: str) -> None:
        self.html = text

    def save(self, path: str | os.PathLike[str]) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write(self.html)

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles and keys from the notebook, and from other pages."""
        return (
            '<iframe title="Toy explorer" sandbox="allow-scripts" '
            f'style="width: 100%; height: 640px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return "<toyc.Page: save(path) writes it, for a browser>"
