#!/usr/bin/env python3
"""Draw docs/speed.svg, the README's chart, from the AMD and Intel tables of docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Each bar's label, the first heading of its table, and the first cell of its rows.
BARS = {
    "v0.6.1, Intel": ("Fovea's code", "AVX-512"),
    "v0.6.1, Intel with VNNI": ("Fovea's code", "AVX-512 VNNI"),
    "v0.6.1, AMD": ("work", "v0.6.1"),
    "v0.6.1 with NEG, AMD": ("work", "v0.6.1+neg"),
    "v1, AMD": ("work", "v1"),
    "AOM test conditions, AMD": ("work", "aom_ctc"),
}
WIDTH, LEFT, RIGHT, TOP, PITCH = 740, 210, 120, 62, 34


def speed_range(page: str, heading: str, first_cell: str) -> tuple[float, float]:
    """The lowest and highest speed-up in those rows, over all clips and thread counts."""
    table = page[page.index(f"| {heading} |") :].split("\n\n")[0]
    rows = [row for row in table.splitlines() if row.startswith(f"| {first_cell} |")]
    figures = [float(figure) for figure in re.findall(r"([\d.]+)x\b", " ".join(rows))]
    return min(figures), max(figures)


def draw(bars: dict[str, tuple[float, float]]) -> str:
    unit = (WIDTH - LEFT - RIGHT) / max(high for _, high in bars.values())
    height = TOP + PITCH * (len(bars) + 1) + 6
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="14" fill="#1f2933">',
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        '<text x="16" y="26" font-size="16" font-weight="bold">Speed against libvmaf 3.2, '
        "on the same CPU and threads</text>",
        '<text x="16" y="46" fill="#616e7c" font-size="12">Dark: the slowest row. '
        "Light: the fastest. Raw video, on an Intel Emerald Rapids and "
        "(release 6091235) an AMD Zen 5.</text>",
    ]
    for row, (label, (low, high)) in enumerate({"libvmaf": (1.0, 1.0), **bars}.items()):
        y = TOP + PITCH * row
        figure = f"{low:.1f} to {high:.1f}x" if row else "1x"
        parts.append(f'<text x="{LEFT - 10}" y="{y + 17}" text-anchor="end">{label}</text>')
        for length, colour in ((high, "#a7c7f2"), (low, "#1f63c6" if row else "#9aa5b1")):
            size = f'width="{length * unit:.1f}" height="24"'
            parts.append(f'<rect x="{LEFT}" y="{y}" {size} fill="{colour}"/>')
        parts.append(f'<text x="{LEFT + high * unit + 8:.1f}" y="{y + 17}">{figure}</text>')
    return "\n".join([*parts, "</svg>\n"])


def chart() -> str:
    page = (DOCS / "performance.md").read_text()
    return draw({label: speed_range(page, *place) for label, place in BARS.items()})


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(chart())
