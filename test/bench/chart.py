"""Draws the workloads' times as an SVG bar chart."""

from peers import ENGINES, Row

COLOURS = {
    "toyc": "#d9480f",
    "NumPy": "#868e96",
    "JAX": "#1971c2",
    "Numba": "#9c36b5",
    "Torch": "#e8a90c",
    "C": "#2f9e44",
}
WIDTH, LEFT, LONGEST_BAR, BAR, GAP = 720, 150, 480, 17, 14


def draw_chart(rows: dict[str, Row]) -> str:
    """Each workload has a scale of its own, set by its slowest engine."""
    parts = ['<text x="12" y="24" font-weight="bold">Milliseconds a step (less is better)</text>']
    y = 42
    for name, row in rows.items():
        parts.append(f'<text x="12" y="{y + 13}" font-weight="bold">{name}</text>')
        for engine in filter(row.step.__contains__, ENGINES):
            time = row.step[engine]
            length = LONGEST_BAR * time / max(row.step.values())
            parts += [
                f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{engine}</text>',
                f'<rect x="{LEFT}" y="{y + 2}" width="{length:.1f}" height="{BAR - 3}"'
                f' fill="{COLOURS[engine]}"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y + 13}">{time:.2f}</text>',
            ]
            y += BAR
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}"'
            ' font-family="sans-serif" font-size="13">',
            f'<rect width="{WIDTH}" height="{y}" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
