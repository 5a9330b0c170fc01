"""The fovea-cluster command: scores the titles, and writes their logs and the table of results."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from .._criteria import Criteria
from .._job import Options
from .._library import FoveaError, StrPath
from .._report import with_criteria
from .._request import measures_of
from .._result import Result, check_output
from ._cluster import Cluster
from ._flags import make_parser, read_options
from ._manifest import read_manifest
from ._plan import Title
from ._schedule import Outcome
from ._store import replace_file
from ._summary import Row, assess, summarise, to_csv

EXIT_FAILED, EXIT_GATE = 2, 3
EXTENSIONS = {
    "summary": "txt",
    "markdown": "md",
    "junit": "junit.xml",
    "encodes_csv": "encodes.csv",
}


def _say(message: str) -> None:
    print("fovea-cluster:", re.sub(r"[\0-\x1f\x7f]", "?", message), file=sys.stderr)


def _label(title: Title) -> str:
    return title.name or Path(title.distorted).name


def _write_logs(flags: argparse.Namespace, outcome: Outcome, result: Result) -> str:
    """Returns the path of the last log that it wrote, if any."""
    path = ""
    if flags.logs:
        stem = re.sub(r"[^\w.-]+", "_", _label(outcome.title))[:48]
        extension = EXTENSIONS.get(flags.log_format, flags.log_format)
        path = os.path.join(flags.logs, f"{outcome.index + 1}-{stem}.{extension}")
        result.write(path, flags.log_format, flags.precision)
    if flags.output and not flags.manifest:
        path = flags.output
        result.write(path, precision=flags.precision)
    return path


def _report(flags: argparse.Namespace, criteria: Criteria, outcome: Outcome) -> Row:
    """Judges a title, and writes its logs and messages."""
    label = _label(outcome.title) or f"row {outcome.index + 1}"
    status, error, log = "failed", str(outcome.error), ""
    if result := outcome.result:
        for warning in result.warnings:
            _say(f"{label}: warning: {warning.message} [{warning.code}]")
        try:
            result = with_criteria(result, criteria)
            log = _write_logs(flags, outcome, result)
            status, error = assess(result)
        except (FoveaError, ValueError) as failure:
            error = str(failure)
    if status != "ok":
        _say(f"{label}: {status}: {error}")
    elif not flags.quiet:
        _say(f"{label}: done, {outcome.reused} of {outcome.pieces} pieces reused")
    return summarise(outcome.title, result, log, status, error)


def _write_table(path: str | None, table: bytes) -> None:
    if not path or path == "-":
        sys.stdout.buffer.write(table)
        sys.stdout.buffer.flush()
    elif os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        Path(path).write_bytes(table)
    else:
        replace_file(Path(path).resolve(), table)


def _run(flags: argparse.Namespace, options: Options, criteria: Criteria) -> int:
    inputs: list[StrPath] = [model.path for model in measures_of(options).models if model.path]
    inputs += flags.baseline or []
    if flags.manifest:
        titles = read_manifest(flags.manifest)
        inputs.append(flags.manifest)
        for title in titles:
            if options.get("raw_semi_planar") and "raw" in title.options:
                title.options.setdefault("raw_semi_planar", False)  # a row's format wins over -p
    else:
        titles = [Title(flags.reference, flags.distorted)]
    if flags.output:
        check_output(flags.output, inputs + [p for t in titles for p in (t.reference, t.distorted)])
    if flags.logs:
        os.makedirs(flags.logs, exist_ok=True)

    with Cluster(
        flags.scheduler, workers=flags.workers, state=flags.state, piece_frames=flags.piece_frames
    ) as cluster:
        if not cluster.client.nthreads():
            _say("the cluster has no workers yet; waiting for one")
        ended = {o.index: _report(flags, criteria, o) for o in cluster.score_all(titles, **options)}
    rows = [ended[index] for index in range(len(titles))]
    if flags.manifest or not flags.output:
        _write_table(flags.output, to_csv(rows))
    if failed := sum(row["status"] != "ok" for row in rows):
        _say(f"{failed} of {len(rows)} failed")
    if any(row["status"] == "failed" for row in rows):
        return EXIT_FAILED
    return EXIT_GATE if failed else 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    flags = parser.parse_args(arguments)
    callers_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            options, criteria = read_options(flags)
        except ValueError as error:
            parser.error(str(error))
        return _run(flags, options, criteria)
    except (FoveaError, ImportError, OSError, ValueError) as error:
        _say(str(error))
        return EXIT_FAILED
    except KeyboardInterrupt:
        _say(f"interrupted; run it again to resume from {flags.state}")
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, callers_handler)
