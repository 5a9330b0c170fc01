#!/usr/bin/env python3
"""Refresh the generated tables of docs/metrics*.md from the registry; --check only compares.

A table stands between `<!-- table: NAME -->` and `<!-- end -->`, where NAME is `overview` or a
list of metrics.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted(ROOT.glob("docs/metrics*.md"))
COLOUR_OPTIONS = {"matrix", "primaries", "range", "siting", "transfer"}
Metric = dict[str, Any]
Entry = dict[str, Any]  # an option or an output


def table(header: list[str], rows: list[list[str]]) -> str:
    """Leaves out the columns that are empty, and the table if it has no rows."""
    if not rows:
        return ""
    used = [column for column in range(len(header)) if any(row[column] for row in rows)]
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(line[column] for column in used) + " |\n" for line in lines)


def code(text: str | None) -> str:
    return f"`{text}`" if text else ""


def limits(metric: Metric) -> str:
    """Vector code is read from the folder's meson.build, so the table is the same on every host."""
    notes = []
    if metric["min_side"] > 1:
        notes.append(f"At least {metric['min_side']} pixels a side")
    if metric["device_min_side"] > metric["min_side"]:
        notes.append(f"on the CPU below {metric['device_min_side']}")
    if metric["module"]:
        listing = (ROOT / "src/metrics" / metric["module"] / "meson.build").read_text()
        if "real_templates" not in listing and "neon_sources" not in listing:
            notes.append("no NEON code")
    return "; ".join(notes)


def overview(registry: dict[str, Metric]) -> str:
    rows = []
    for name, metric in sorted(registry.items()):
        names = ", ".join(map(code, filter(None, (name, metric["short_name"]))))
        rows.append([names, metric["help"], limits(metric)])
    return table(["Metric", "Measures", "Limits"], rows)


def option_tables(name: str, options: list[Entry]) -> list[str]:
    """The colour options are described once, in metrics.md."""
    rows = [
        [code(o["name"]), o["range"], o["default"], code(o["suffix"]), o["help"]]
        for o in options
        if o["name"] not in COLOUR_OPTIONS
    ]
    parts = [table([f"`{name}` option", "Values", "Default", "Suffix", "Effect"], rows)]
    if colour := [code(o["name"]) for o in options if o["name"] in COLOUR_OPTIONS]:
        listed = f"{', '.join(colour[:-1])} and {colour[-1]}"
        parts.append(f"`{name}` takes the [colour options](metrics.md#colour) {listed}.\n")
    return parts


def output_table(name: str, outputs: list[Entry]) -> str:
    """Outputs that differ only in their scale, such as vif_scale0 to vif_scale3, share a row."""
    series: dict[str, list[Entry]] = {}
    for output in outputs:
        series.setdefault(re.sub(r"(?<=_scale)\d$", "", output["name"]), []).append(output)
    rows = []
    for first, *others in series.values():
        names, meaning = code(first["name"]), first["help"]
        if others:
            names += f" to {code(others[-1]['name'])}"
            meaning += "; then the same at each coarser scale"
        rows.append([names, " and ".join(map(code, (first["needs"] or "").split())), meaning])
    return table([f"`{name}` output", "Needs", "Value"], rows)


def reference(name: str, metric: Metric) -> str:
    parts = [*option_tables(name, metric["options"]), output_table(name, metric["outputs"])]
    return "\n".join(filter(None, parts))


def refresh(page: str, registry: dict[str, Metric], missing: set[str]) -> str:
    """Takes the metrics that have a table on this page out of `missing`."""

    def fill(match: re.Match[str]) -> str:
        names = match[1].split()
        missing.difference_update(names)
        tables = [
            overview(registry) if n == "overview" else reference(n, registry[n]) for n in names
        ]
        return f"<!-- table: {match[1]} -->\n" + "\n".join(filter(None, tables)) + "<!-- end -->"

    return re.sub(r"<!-- table: (.*?) -->.*?<!-- end -->", fill, page, flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    registry = json.loads(subprocess.check_output([args.build / "registry"]))
    missing = set(registry)
    for page in PAGES:
        fresh = refresh(page.read_text(), registry, missing)
        if not args.check:
            page.write_text(fresh)
        elif fresh != page.read_text():
            sys.exit(f"{page} is out of date; run tools/metric_tables.py")
    if missing:
        sys.exit(f"docs/metrics*.md have no table for {', '.join(sorted(missing))}")


if __name__ == "__main__":
    main()
