"""Cutting a title into ranges, scoring one, and joining them into a single run's result."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import math
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from .. import __version__
from .._coverage import join_coverages
from .._criteria import NativeCriteria
from .._info import InputInfo
from .._job import Job, Options, job_params
from .._library import FoveaError, StrPath
from .._request import PRESETS, Request, measures_of
from .._result import Result, aggregates_of_frames

# Neighbours share at least this many frames, which shows whether they pair them alike.
LEAST_OVERLAP = 4
# A filtered input or a bare stream is decoded from the start, so each cut adds work.
MOST_DECODED_PIECES = 4
# These change no score, so a piece serves whatever they are.
NEUTRAL_OPTIONS = {"backend", "forbidden_backends", "device", "devices", "threads", "cpu_mask"}
NEUTRAL_OPTIONS |= {"decoder", "lanes", "decode_memory"}
# Rises when a release corrects a wrong score, and only then, so that saved pieces outlive upgrades.
SCORES_REVISION = 2


@dataclass(frozen=True)
class Title:
    """Two files, and options for them alone. One with a `problem` fails with that message."""

    reference: StrPath
    distorted: StrPath
    name: str = ""
    options: Options = field(default_factory=lambda: Options())
    problem: str | None = None


class Span(NamedTuple):
    """The pairs of frames of one piece. Those from `first` up to `start` are only overlap."""

    start: int  # the first pair whose scores are kept
    first: int  # the first pair that is scored
    length: int  # how many are scored; 0 for all the rest


@dataclass(frozen=True)
class Task:
    """A title as a worker gets it, with what the worker must have in common with the client."""

    reference: str
    distorted: str
    options: Options
    models: tuple[str, ...]  # the SHA-256 of each
    version: str = __version__


class Plan(NamedTuple):
    key: str | None  # None if the pieces cannot be reused
    spans: list[Span]


def spelled_out(given: Options, criteria: NativeCriteria | None = None) -> Options:
    """The same options, with models and features in place of presets and strings."""
    options = cast(Options, {key: value for key, value in given.items() if key not in PRESETS})
    options["models"], options["features"], match_depth = measures_of(given, criteria)
    if match_depth:
        options["match_depth"] = True
    return options


def make_task(title: Title, common: Options) -> Task:
    """Paths become absolute, as workers have other working folders."""
    if title.problem:
        raise ValueError(title.problem)
    if "-" in (title.reference, title.distorted):
        raise ValueError("a worker cannot read standard input")
    options = common | title.options
    job_params(title.reference, title.distorted, options)
    options = spelled_out(options)
    options["models"] = [
        dataclasses.replace(model, path=model.path and _absolute(model.path))
        for model in measures_of(options).models
    ]
    digests = tuple(model.sha256 for model in Request(options).models)
    return Task(_absolute(title.reference), _absolute(title.distorted), options, digests)


def _absolute(path: StrPath) -> str:
    """Unlike abspath(), it keeps "link/..", which need not be the folder that holds the link."""
    return os.path.join(os.getcwd(), path)


def whole(task: Task) -> Span:
    """The title as a single piece."""
    return Span(0, 0, task.options.get("frame_limit", 0))


def _names_other_files(path: str) -> bool:
    """Whether it is an image sequence's pattern or a playlist."""
    if not os.path.isfile(path):
        return "%" in path
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(7) == b"#EXTM3U"
    return False


def _key(task: Task) -> str | None:
    """A checksum of all that decides the scores, under which the pieces are saved.

    It is None where the inputs' paths do not tell what is scored, as with pipes and playlists, and
    for a job that writes files of its own, such as heat maps.
    """
    models, features, _ = measures_of(task.options)
    named = [key for f in features for key in f.options] + [k for m in models for k in m.overloads]
    files = []
    for path in task.reference, task.distorted:
        if _names_other_files(path):
            return None
        try:
            found = os.stat(path)
        except OSError as error:
            raise FoveaError(f"{path}: cannot open: {error.strerror}") from None
        if not stat.S_ISREG(found.st_mode):
            return None
        files.append((path, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    if any(key.endswith("_path") for key in named):
        return None
    options = {key: value for key, value in task.options.items() if key not in NEUTRAL_OPTIONS}
    options |= {"features": [vars(f) for f in features], "models": [vars(m) for m in models]}
    text = json.dumps([SCORES_REVISION, task.models, files, options], sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()


def load_request(options: Options, task: Task) -> Request:
    request = Request(options)
    if tuple(model.sha256 for model in request.models) != task.models:
        raise FoveaError("a model has changed since the job started, or differs on a worker")
    return request


def _score(task: Task, span: Span, threads: int) -> Result:
    if task.version != __version__:
        raise FoveaError(f"a worker has Fovea {__version__}, but the client has {task.version}")
    options = task.options.copy()
    options["frame_limit"] = span.length
    options.setdefault("threads", threads)
    request = load_request(options, task)
    params = job_params(task.reference, task.distorted, options)
    params.first_pair = span.first
    params.range_is_checked = True  # by merge()
    try:
        return dataclasses.replace(Job(request, params, None).run(), _request=None)
    except FoveaError as error:
        error.partial = None
        raise


def cut(frames: int, length: int, subsample: int, limit: int, reach: tuple[int, int]) -> list[Span]:
    """Each span starts on a scored frame. `frames` is an estimate, so the last is left open."""
    lead, tail = max(reach[0], LEAST_OVERLAP), reach[1]
    length = math.ceil(length / subsample) * subsample
    starts = range(0, max(min(frames, limit or frames), 1), length)
    spans = []
    for start in starts:
        first = max(start - lead, 0) // subsample * subsample
        stop = start + length + tail
        if start == starts[-1] or 0 < limit < stop:
            stop = limit
        spans.append(Span(start, first, stop - first if stop else 0))
    return spans


def _aggregates_can_be_merged(trial: Result) -> bool:
    """Whether the library can work out all the aggregates from the joined per-frame scores.

    It cannot for APSNR, whose sums are in no column, nor for XPSNR under subsampling, whose
    averages take in the unscored frames. The second case shows only with two rows.
    """
    columns = {name: np.tile(values, 2) for name, values in trial.columns.items()}
    two_rows = dataclasses.replace(trial, columns=columns, frame_count=trial.subsample + 1)
    return aggregates_of_frames(two_rows).keys() == trial.aggregates.keys()


def _can_seek(info: InputInfo) -> bool:
    is_bare = info.container in (info.codec, "obu")
    return not is_bare and all(step.name != "filter" for step in info.steps)


def plan(task: Task, piece_frames: int) -> Plan:
    """Runs on a worker. It scores one pair, to learn what the files and the metrics are like."""
    if (key := _key(task)) is None:
        return Plan(None, [whole(task)])
    trial = _score(task, Span(0, 0, 1), 1)
    if not _aggregates_can_be_merged(trial):
        return Plan(key, [whole(task)])
    if task.options.get("start") or task.options.get("duration"):  # its frames are not yet counted
        return Plan(key, [whole(task)])
    inputs = [info for info in (trial.reference, trial.distorted) if info]
    frames = min((info.frames - info.skip for info in inputs if info.frames), default=0)
    limit = whole(task).length
    if not all(map(_can_seek, inputs)):
        wanted = min(frames, limit or frames)
        piece_frames = max(piece_frames, math.ceil(wanted / MOST_DECODED_PIECES))
    request = load_request(task.options, task)
    reach = max(request.reach(info.frame_rate) for info in inputs)
    return Plan(key, cut(frames, piece_frames, trial.subsample, limit, reach))


def score_piece(task: Task, key: str | None, span: Span, threads: int) -> Result:
    """Runs on a worker."""
    piece = _score(task, span, threads)
    if key and key != _key(task):
        raise FoveaError(f"{task.reference} or {task.distorted} changed while it was being scored")
    return piece


def ends_title(span: Span, piece: Result) -> bool:
    """Whether the files ended within the piece. They may end before their estimated length."""
    return not span.length or piece.frame_count < span.length


def _frame_numbers(piece: Result, first_row: int, rows: int) -> list[tuple[int, ...]]:
    assert piece.pairs is not None
    return [pair[1:] for pair in piece.pairs[first_row:][:rows].tolist()]


def merge(spans: Sequence[Span], pieces: Sequence[Result]) -> Result | None:
    """Joins the pieces' rows, without their overlap.

    It gives None unless neighbours have the same columns, and the same frames where they overlap.
    """
    last, step = pieces[-1], pieces[-1].subsample
    rows = []
    for i, (span, piece) in enumerate(zip(spans, pieces, strict=True)):
        stop = None
        if piece is not last:
            after = spans[i + 1]
            stop = (after.start - span.first) // step
            shared = (after.start - after.first) // step
            ours = _frame_numbers(piece, (after.first - span.first) // step, shared)
            if list(piece) != list(last) or ours != _frame_numbers(pieces[i + 1], 0, shared):
                return None
        rows.append((piece, slice((span.start - span.first) // step, stop)))
    frame_count = spans[-1].first + last.frame_count
    merged = dataclasses.replace(
        last,
        columns={name: np.concatenate([p[name][part] for p, part in rows]) for name in last},
        pairs=np.concatenate([p.pairs[part] for p, part in rows if p.pairs is not None]),
        frame_count=frame_count,
        coverage=join_coverages([p.coverage for p in pieces if p.coverage], frame_count),
        seconds=sum(piece.seconds for piece in pieces),
        warnings=tuple(dict.fromkeys(w for piece in pieces for w in piece.warnings)),
        notes=tuple(dict.fromkeys(note for piece in pieces for note in piece.notes)),
        placements=tuple(dict.fromkeys(p for piece in pieces for p in piece.placements)),
    )
    if len(pieces) == 1:
        return merged
    return dataclasses.replace(merged, aggregates=aggregates_of_frames(merged))
