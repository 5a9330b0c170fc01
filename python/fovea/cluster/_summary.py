"""The table of a catalogue's results, as CSV."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Sequence

from ._cluster import Outcome

Row = dict[str, str | int | float]
FIRST_COLUMNS = ("name", "reference", "distorted", "status", "error", "warnings", "log", "frames")
POOLINGS = ("mean", "harmonic_mean", "min", "max")


def summarise(outcome: Outcome, log: str, failure: Exception | None) -> Row:
    title, result = outcome.title, outcome.result
    row: Row = {
        "name": title.name,
        "reference": os.fspath(title.reference),
        "distorted": os.fspath(title.distorted),
        "status": "failed" if failure else "ok",
        "error": str(failure or ""),
        "log": log,
    }
    if result:
        row["warnings"] = " ".join(dict.fromkeys(warning.code for warning in result.warnings))
        row["frames"] = result.frame_count
        for name, pooled in result.pooled.items():
            row |= {f"{name}_{method}": pooled[method] for method in POOLINGS}
        row |= result.aggregates
    return row


def _inert(cell: str | int | float) -> str | int | float:
    """Keeps a spreadsheet from taking text for a formula, even one that splits at semicolons."""
    if not isinstance(cell, str):
        return cell
    return re.sub(r'(^|[;\t\r\n])(?=[ "]*[=+@-])', r"\1'", cell)


def to_csv(rows: Sequence[Row]) -> bytes:
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *(name for row in rows for name in row)]))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name, "")) for name in columns] for row in rows)
    return text.getvalue().encode(errors="replace")
