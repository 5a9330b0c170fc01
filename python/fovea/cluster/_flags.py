"""The flags of the fovea-cluster command, and the options and criteria that they stand for."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn, cast

from .. import __version__, _abi
from .._criteria import Criteria, NativeCriteria, take_criteria
from .._job import Options, ScoreOptions, job_params
from .._report import load_baseline
from .._request import Request
from ._cluster import PIECE_FRAMES
from ._plan import spelled_out
from ._raw import PIXEL_FORMATS, raw_options

EXIT_USAGE = 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(EXIT_USAGE, f"{self.prog}: {message}\nRun '{self.prog} --help' for the flags.\n")


# argparse names these functions in its errors, as in "invalid size value".


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


def crop(text: str) -> str | tuple[int, ...]:
    return text if text == "auto" else tuple(map(int, text.split(":")))


def time(text: str) -> float:
    """Seconds, M:SS or H:MM:SS."""
    return sum(float(part) * 60.0**i for i, part in enumerate(reversed(text.split(":", 2))))


def percent(text: str) -> float:
    return float(text.removesuffix("%"))


def switch(text: str) -> bool:
    if text not in ("on", "off"):
        raise ValueError
    return text == "on"


def device_list(text: str) -> str | list[int]:
    return text if text == "all" else list(map(int, text.split(",")))


def precision(text: str) -> int:
    named = {"max": 17, "full": 17, "legacy": 0}
    digits = named[text] if text in named else int(text)
    if not 0 <= digits <= 17:
        raise ValueError
    return digits


def make_parser() -> _Parser:
    parser = _Parser(
        prog="fovea-cluster",
        description="Scores a catalogue, or one long title, on a Dask cluster.",
        add_help=False,
    )
    add = parser.add_argument
    add("manifest", nargs="?", help="a CSV file with the columns reference and distorted")
    add("-r", "--reference", metavar="PATH", help="with -d, one title in place of a manifest")
    add("-d", "--distorted", metavar="PATH")
    add("-o", "--output", metavar="PATH", help="a manifest's table of results, or one title's log")
    add("--logs", metavar="FOLDER", help="write a log for each row there")
    add("--log_format", choices=_abi.LOG_FORMATS, default="json", help="of those; json by default")
    add("--precision", type=precision, default=0, help="of logs: 1 to 17 digits, or max")
    add("-q", "--quiet", action="store_true", help="report only warnings and errors")
    add("--help", action="help", help="show this text")
    add("-v", "--version", action="version", version=__version__)

    add = parser.add_argument_group("the cluster").add_argument
    add("--scheduler", metavar="ADDRESS", help="join this cluster instead of starting one")
    add("--workers", type=int, metavar="N", help="of the local cluster")
    add("--state", default="fovea-pieces", metavar="FOLDER", help="for pieces (%(default)s)")
    add("--piece_frames", type=int, default=PIECE_FRAMES, metavar="N", help="(%(default)s)")

    add = parser.add_argument_group("scoring, as in the fovea command").add_argument
    add("-m", "--model", dest="models", action="append", metavar="ITEMS")
    add("--feature", dest="features", action="append", metavar="METRIC[=OPTIONS]")
    add("-n", "--no_prediction", action="store_true", default=None, help="score no model")
    for flag in "--aom_ctc", "--nflx_ctc":
        add(flag, metavar="VERSION")
    for flag in "--subsample", "--threads", "--lanes":
        add(flag, type=int, metavar="N")
    add("--backend", metavar="NAME")
    add("--device", dest="devices", type=device_list, metavar="LIST|all")
    add("--decoder", choices=_abi.DECODERS)
    add("--decode-memory", type=int, metavar="MIB")
    add("--frame_skip_ref", dest="skip_reference", type=int, metavar="N")
    add("--frame_skip_dist", dest="skip_distorted", type=int, metavar="N")
    add("--frame_cnt", dest="frame_limit", type=int, metavar="N")
    add("-w", "--width", type=int, metavar="N")
    add("-h", "--height", type=int, metavar="N")
    add("-p", "--pixel_format", choices=PIXEL_FORMATS)
    add("-b", "--bitdepth", type=int, metavar="N")
    add("--align", choices=_abi.ALIGNMENTS)
    add("--missing", choices=_abi.MISSING)
    add("--scaler", metavar="NAME")
    add("--size", type=size, metavar="WxH")
    add("--crop", "--crop-ref", type=crop, metavar="W:H:X:Y|auto")
    add("--crop-dis", dest="crop_distorted", type=crop, metavar="W:H:X:Y")
    for flag in "--stretch", "--conceal":
        add(flag, action="store_true", default=None)
    for flag in "--start", "--duration":
        add(flag, type=time, metavar="TIME")
    add("--filter-ref", dest="filter_reference", metavar="CHAIN")
    add("--filter-dis", dest="filter_distorted", metavar="CHAIN")
    add("--film-grain", type=switch, metavar="on|off")

    add = parser.add_argument_group("judging each title, as in the fovea command").add_argument
    for flag in "--fail-under", "--fail-over", "--fail-drop":
        add(flag, action="append", metavar="NAME[.POOL]=VALUE")
    add("--min-coverage", type=percent, metavar="PERCENT")
    add("--baseline", action="extend", nargs="+", metavar="LOG")
    for flag in "--strict", "--mix":
        add(flag, action="store_true", default=None)
    add("--allow", action="append", metavar="CODE,...")
    return parser


def read_options(flags: argparse.Namespace) -> tuple[Options, Criteria]:
    """Raises ValueError for a usage error."""
    files = flags.reference, flags.distorted
    if (flags.manifest and any(files)) or not (flags.manifest or all(files)):
        raise ValueError("give either a manifest, or both -r and -d")
    given: dict[str, Any] = {
        key: value
        for key, value in vars(flags).items()
        if key in ScoreOptions.__annotations__ and value is not None
    }
    criteria = take_criteria(given)
    raw = flags.width, flags.height, flags.pixel_format, flags.bitdepth
    if any(value is not None for value in raw):
        given |= raw_options(*raw)
    options = spelled_out(cast(Options, given), NativeCriteria(criteria))
    # These two check the options, before a cluster is started.
    job_params("", "", options)
    Request(options)
    return options, load_baseline(criteria)
