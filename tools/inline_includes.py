"""Write a source file with the project's headers in place of its #include lines.

The result is for a compiler that runs on the user's machine, where there are no headers. Conditions
and include guards are left to that compiler.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*"(.+)"')


def expand(chain: list[Path], root: Path, read: set[Path]) -> Iterator[str]:
    """The lines of the last file of a chain of includes."""
    path = chain[-1]
    read.add(path)
    name = path.relative_to(root) if path.is_relative_to(root) else path.name
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            yield line
            continue
        beside = path.parent / match[1]
        header = beside if beside.exists() else root / match[1]
        if not header.exists():  # for the host only; the compiler objects if it gets here
            yield line
        elif header not in chain:
            yield f'#line 1 "{match[1]}"'
            yield from expand([*chain, header], root, read)
        yield f'#line {number + 1} "{name}"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that includes are relative to")
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--depfile", type=Path)
    args = parser.parse_args()

    read: set[Path] = set()
    args.output.write_text("".join(f"{line}\n" for line in expand([args.input], args.root, read)))
    if args.depfile:
        names = [str(path).replace(" ", "\\ ") for path in (args.output, *sorted(read))]
        args.depfile.write_text(f"{names[0]}: {' '.join(names[1:])}\n")


if __name__ == "__main__":
    main()
