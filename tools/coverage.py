#!/usr/bin/env python3
"""Print the share of lines that ran, by folder, from the counts in a build made with gcov."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRODUCT = ("src", "cli", "compat")


def lines_run(build: Path) -> dict[tuple[Path, int], bool]:
    """A line of a header counts once, and has run if it has in any object file."""
    ran: dict[tuple[Path, int], bool] = defaultdict(bool)
    notes = [path for path in build.rglob("*.gcno") if "meson-private" not in path.parts]
    command = ["gcov", "--json-format", "--stdout", *map(str, notes)]
    output = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
    for unit in map(json.loads, output.splitlines()):
        for file in unit["files"]:
            path = (build / file["file"]).resolve()
            if any(path.is_relative_to(ROOT / folder) for folder in PRODUCT):
                name = path.relative_to(ROOT)
                for line in file["lines"]:
                    ran[name, line["line_number"]] |= line["count"] > 0
    return ran


def main() -> None:
    folders: dict[str, list[bool]] = defaultdict(list)
    for (path, _), ran in lines_run(Path(sys.argv[1]).resolve()).items():
        folders["/".join(path.parent.parts[:2])].append(ran)
        folders["total"].append(ran)
    for folder, lines in sorted(folders.items()):
        print(f"{folder:16} {sum(lines):6} of {len(lines):6} lines  {sum(lines) / len(lines):.1%}")


if __name__ == "__main__":
    main()
