#!/usr/bin/env python3
"""Draw docs/speed.svg, the README's chart, from the first table of docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LABELS = {
    "v0.6.1": "VMAF v0.6.1",
    "v0.6.1+neg": "VMAF v0.6.1 with NEG",
    "v1": "VMAF v1",
    "aom_ctc": "AOM test conditions v7.0",
}
WIDTH, LEFT, RIGHT, TOP, PITCH = 740, 210, 120, 62, 34


def ranges(page: str) -> dict[str, tuple[float, float]]:
    """The lowest and highest speed-up of each work, over all clips and thread counts."""
    table = re.search(r"^\| work .*?\n\n", page, re.MULTILINE | re.DOTALL)
    found: dict[str, list[float]] = {}
    for row in table[0].splitlines() if table else []:
        work = row.strip("| ").split(" |")[0]
        found.setdefault(work, []).extend(map(float, re.findall(r"([\d.]+)x\b", row)))
    return {label: (min(found[work]), max(found[work])) for work, label in LABELS.items()}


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
        "Light: the fastest. 1080p and 2160p, 8 and 10 bits, one and two threads.</text>",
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


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw(ranges((DOCS / "performance.md").read_text())))
