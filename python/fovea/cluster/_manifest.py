"""Reading a catalogue from CSV, as people and spreadsheets save it."""

from __future__ import annotations

import codecs
import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from .._job import Options
from .._library import StrPath
from ._plan import Title
from ._raw import raw_options

MOST_BYTES = 1 << 28
MOST_LINES_ABOVE_HEADER = 100
# Added as a last row. If the reader never gives that row, a quotation mark was left open.
END = "\x1a"
ALIASES = {"ref": "reference", "dis": "distorted", "dist": "distorted", "encode": "distorted"}
COLUMNS = {
    "reference",
    "distorted",
    "name",
    "frame_skip_ref",
    "frame_skip_dist",
    "frame_cnt",
    "width",
    "height",
    "pixel_format",
    "bitdepth",
}


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def _column(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip().lower())
    return ALIASES.get(name, name)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, with their line numbers."""
    lines = io.StringIO(f"{text}\n{END}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        if row == [END]:
            return
        cells = [cell.strip().strip("\ufeff\u200b") for cell in row]
        if any(cells):
            yield line, cells
        last, line = line, reader.line_num + 1
    raise csv.Error(f"line {last}: a quotation mark is never closed")


def _number(cells: dict[str, str], column: str) -> int:
    """A spreadsheet may show 24 as 24.0 or 24,00; but 1,000 could be either of two numbers."""
    if not (match := re.fullmatch(r"([0-9]{1,15})([.,]00?)?", cells.get(column) or "0")):
        raise ValueError(f"{column} is {cells[column]!r}, not a whole number in plain digits")
    return int(match[1])


def _options(cells: dict[str, str]) -> Options:
    options = Options()
    if cells.get("frame_skip_ref"):
        options["skip_reference"] = _number(cells, "frame_skip_ref")
    if cells.get("frame_skip_dist"):
        options["skip_distorted"] = _number(cells, "frame_skip_dist")
    if cells.get("frame_cnt"):
        options["frame_limit"] = _number(cells, "frame_cnt")
    if pixel_format := cells.get("pixel_format", "").lower():
        if pixel_format[0].isdigit():
            pixel_format = str(_number(cells, "pixel_format"))
        width, height, depth = (_number(cells, name) for name in ("width", "height", "bitdepth"))
        options |= raw_options(width, height, pixel_format, depth)
    return options


def _locate(folder: Path, cell: str) -> str:
    """An accent may be spelled as one character or as two, and file names do not equate them."""
    spellings = [cell, *(unicodedata.normalize(form, cell) for form in ("NFC", "NFD"))]
    paths = [os.path.join(folder, spelling) for spelling in spellings]
    return next(filter(os.path.exists, paths), paths[0]) if cell else ""


def _title(path: Path, line: int, header: list[str], row: list[str]) -> Title:
    cells = dict(zip(header, row, strict=False))
    files = [_locate(path.parent, cells.get(side, "")) for side in ("reference", "distorted")]
    name = cells.get("name", "")
    try:
        if any(row[len(header) :]):
            raise ValueError(
                "it has more cells than the header; quote a path that holds a separator"
            )
        if not all(files):
            raise ValueError("it needs both a reference and a distorted file")
        return Title(files[0], files[1], name, _options(cells))
    except ValueError as error:
        return Title(files[0], files[1], name, problem=f"{path}: line {line}: {error}")


def _find_delimiter(text: str) -> str:
    for line in text.splitlines()[:MOST_LINES_ABOVE_HEADER]:
        for delimiter in ",;\t|":
            if _is_header([cell.strip(' "') for cell in line.split(delimiter)]):
                return delimiter
    return ","


def _is_header(cells: list[str]) -> bool:
    return {"reference", "distorted"} <= set(map(_column, cells))


def _parse(data: bytes, path: Path) -> list[Title]:
    text = _decode(data).replace(END, "")
    rows = _rows(text, _find_delimiter(text))
    line, cells = next((row for row in rows if _is_header(row[1])), (0, []))
    if not cells:
        raise ValueError("no row names the columns 'reference' and 'distorted'; it has to be CSV")
    header = list(map(_column, cells))
    for name in sorted(COLUMNS):
        if header.count(name) > 1:
            raise ValueError(f"line {line}: there are two columns for {name}")
    if not (titles := [_title(path, line, header, row) for line, row in rows if row != cells]):
        raise ValueError("no row follows the header")
    return titles


def read_manifest(path: StrPath) -> list[Title]:
    """A title for each row, with paths from the manifest's folder. A bad row has a `problem`."""
    with open(path, "rb") as file:
        data = file.read(MOST_BYTES + 1)
    try:
        if len(data) > MOST_BYTES:
            raise ValueError(f"a manifest holds at most {MOST_BYTES >> 20} MiB")
        return _parse(data, Path(path))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
