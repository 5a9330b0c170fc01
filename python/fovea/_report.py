"""Several results together. The library compares them, judges them and writes their logs."""

from __future__ import annotations

import ctypes
import html
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, overload

from . import _abi
from ._criteria import Criteria, Limits, NativeCriteria, Verdict, verdict_from_c
from ._info import Encode, Encodes, list_encodes
from ._library import (
    StrPath,
    call,
    choice,
    each,
    from_c,
    lib,
    natural,
    pointers,
    to_c,
    written_text,
)
from ._logs import read_logs
from ._request import refuse_unknown
from ._result import LogFormat, Result, check_output
from ._table import pooling_names

if TYPE_CHECKING:
    import pandas


class Rung(NamedTuple):
    """An encode's place in its ladder; None if it lacks a bitrate, a score or frames."""

    place: Literal["on", "under", "dominated"] | None
    dominated_by: int | None  # the number of the best encode that has no more bits


class BdRate(NamedTuple):
    """How many more bits `ladder` needs than `anchor`. If that is NaN, `note` says why."""

    anchor: str
    ladder: str
    percent: float
    low: float  # from here to `high` are the scores that both cover
    high: float
    overlap: float
    note: str


class Crossing(NamedTuple):
    """The bitrate at which a ladder reaches a score. If that is NaN, `note` says why."""

    ladder: str | None
    score: str
    pooling: str
    value: float
    bitrate: float
    note: str


class Change(NamedTuple):
    """How an encode differs from its baseline."""

    before: float
    after: float
    bitrate_percent: float
    comparable: bool
    note: str


def _change_from_c(change: _abi.Change) -> Change:
    return Change(
        change.before, change.after, change.bitrate_percent, change.comparable, from_c(change.note)
    )


def _runs(stack: ExitStack, results: Sequence[Result]) -> Any:
    return pointers(_abi.Run, [stack.enter_context(result._run()) for result in results])


def load_baseline(criteria: Criteria) -> Criteria:
    """The same criteria, with results in place of the baseline's logs and reports."""
    if "baseline" not in criteria:
        return criteria
    results: list[Result] = []
    given: Any = criteria["baseline"]
    for saved in given if isinstance(given, list | tuple) else [given]:
        if isinstance(saved, Result):
            results.append(saved)
        elif isinstance(saved, Report):
            results += saved
        else:
            results += read_logs([Encode(saved)], mix=True, stills=False)
    return criteria | Criteria(baseline=results)


class Report:
    """The results of several encodes, in order, and the criteria by which they are judged.

    An encode is found by its number or its path. `score` is by default the first main score.
    """

    def __init__(self, results: Iterable[Result], **criteria: Unpack[Criteria]) -> None:
        refuse_unknown(criteria, Criteria)
        self.results = tuple(results)
        if not self.results:
            raise ValueError("a report needs at least one result")
        self.criteria = load_baseline(criteria)
        native = NativeCriteria(criteria)
        if criteria:
            with self._params() as params:
                native.check_names([run.contents.scores for run in params.runs[: len(self)]])

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, encode: int | StrPath) -> Result:
        if not isinstance(encode, str | os.PathLike):
            return self.results[encode]
        names = [result.name for result in self]
        if os.fspath(encode) not in names:
            raise KeyError(f"there is no encode {encode!r}; there are {', '.join(names)}")
        return self.results[names.index(os.fspath(encode))]

    def __repr__(self) -> str:
        warnings = dict.fromkeys(warning for result in self for warning in result.warnings)
        lines = [self.render("summary").rstrip()]
        lines += [f"incomplete: {result.incomplete}" for result in self if result.incomplete]
        lines += [f"warning: {message} [{code}]" for code, message in warnings]
        lines += [f"failed: {verdict.reason}" for verdict in self.verdicts if not verdict.passed]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """The page goes in a frame, so that its styles and scripts leave the notebook's alone."""
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.render("html"))}" '
            'title="Fovea report" style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    def judge(self, **criteria: Unpack[Criteria]) -> Report:
        """The same results under other criteria."""
        return Report(self.results, **criteria)

    @property
    def passed(self) -> bool:
        """Whether every encode is complete, and every check passes."""
        with self._params() as params:
            return bool(lib.fovea_passes(params))

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """Each encode's checks, and then those of the ladders."""
        with self._params() as params:
            verdicts = [
                verdict_from_c(verdict, encode)
                for encode in range(len(self))
                for verdict in each(lib.fovea_judge_encode, _abi.Verdict(), params, encode)
            ]
            ladders = each(lib.fovea_judge_ladders, _abi.Verdict(), params)
            return (*verdicts, *(verdict_from_c(verdict, None) for verdict in ladders))

    @property
    def ladders(self) -> list[str | None]:
        """The ladders' names. None stands for the encodes that are in no ladder."""
        return list(dict.fromkeys(result.ladder for result in self))

    def smallest_passing(self, ladder: str | None = None) -> Result | None:
        """The passing encode with the least bitrate, in one ladder or in any."""
        if ladder is not None and ladder not in self.ladders:
            raise KeyError(f"there is no ladder {ladder!r}")
        with self._params() as params:
            found = lib.fovea_smallest_passing(params, self.ladders.index(ladder) if ladder else -1)
        return self.results[found] if found >= 0 else None

    def hull(self, score: str | None = None) -> list[Rung]:
        """Each encode's place on its ladder's convex hull."""
        marks = (_abi.RungMark * len(self))()
        with self._params() as params:
            lib.fovea_mark_rungs(params, self._score(score), marks)
        places: list[Any] = [from_c(lib.fovea_place_name(mark.place)) or None for mark in marks]
        betters = [mark.dominated_by if mark.dominated_by >= 0 else None for mark in marks]
        return list(map(Rung, places, betters))

    def bd_rates(self, score: str | None = None) -> list[BdRate]:
        """Each ladder after the first, against the first."""
        return self._bd_rates(lib.fovea_anchor_bd_rate, score)

    def baseline_bd_rates(self, score: str | None = None) -> list[BdRate]:
        """Each ladder against the baseline's."""
        return self._bd_rates(lib.fovea_baseline_bd_rate, score)

    def bitrates_at(self, targets: Limits) -> list[Crossing]:
        """Where each ladder reaches each score, such as "vmaf=93"."""
        poolings = pooling_names()
        with self.judge(**self.criteria | Criteria(bitrate_at=targets))._params() as params:
            return [
                Crossing(
                    name, from_c(c.score), poolings[c.pooling], c.value, c.bitrate, from_c(c.note)
                )
                for ladder, name in enumerate(self.ladders)
                for c in each(lib.fovea_bitrate_at, _abi.Crossing(), params, ladder)
            ]

    def changes(self, score: str | None = None, pooling: str | None = None) -> list[Change | None]:
        """Each encode against its baseline; None where it has none.

        Without a `pooling`, the clip's score is compared: the mean, or one such as `cvvdp_jod`.
        """
        method = choice("pooling", pooling or "mean", pooling_names())
        name, change = self._score(score), _abi.Change()
        with self._params() as params:
            if pooling is None:
                name = lib.fovea_clip_score(params, name)
            return [
                _change_from_c(change)
                if lib.fovea_change(params, encode, name, method, change) == _abi.OK
                else None
                for encode in range(len(self))
            ]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each encode: its ladder, its bitrate and its main scores' means."""
        import pandas

        rows = [
            {"ladder": result.ladder, "bitrate": result.bitrate}
            | {name: result.pooled[name]["mean"] for name in result.main_scores}
            for result in self
        ]
        return pandas.DataFrame(rows, pandas.Index([r.name for r in self], name="encode"))

    def render(self, format: LogFormat, precision: int = 0) -> str:
        """What `write` would write."""
        with self._params() as params:
            params.format = choice("format", format, _abi.LOG_FORMATS)
            params.precision = natural("precision", precision)
            return written_text(lib.fovea_report_write, None, params)

    def write(self, path: StrPath, format: LogFormat | None = None, precision: int = 0) -> None:
        """Writes one of the command's logs, by default that of the extension, or else XML.

        `precision` is 1 to 17 significant digits, or 0 for six decimals.
        """
        check_output(path, [file for result in self for file in result._inputs])
        code = ctypes.c_int(choice("format", format or "xml", _abi.LOG_FORMATS))
        if format is None:
            lib.fovea_report_format(to_c(path), code)
        with self._params() as params:
            params.format, params.precision = code, natural("precision", precision)
            call(lib.fovea_report_save, None, params, to_c(path))

    def _score(self, name: str | None) -> bytes | None:
        if name is None:
            return None
        if not any(name in result or name in result.aggregates for result in self):
            raise KeyError(f"there is no score {name!r}; there are {', '.join(self.results[0])}")
        return to_c(name)

    def _bd_rates(self, get: Any, score: str | None) -> list[BdRate]:
        with self._params() as params:
            return [
                BdRate(
                    from_c(rate.anchor),
                    from_c(rate.ladder),
                    *(rate.percent, rate.low, rate.high, rate.overlap),
                    from_c(rate.note),
                )
                for rate in each(get, _abi.BdRate(), params, self._score(score))
            ]

    @contextmanager
    def _params(self) -> Iterator[_abi.ReportParams]:
        """The results, the criteria and the baseline, as the library takes them."""
        first, criteria = self.results[0], NativeCriteria(self.criteria)
        baseline: Any = self.criteria.get("baseline", ())
        frames = max(result.frame_count for result in self)
        with ExitStack() as stack:
            yield _abi.ReportParams(
                width=first.format.width,
                height=first.format.height,
                fps=frames / first.seconds if first.seconds > 0 else 0,
                runs=_runs(stack, self.results),
                run_count=len(self),
                criteria=criteria.handle,
                baseline=_runs(stack, baseline),
                baseline_count=len(baseline),
                curve=criteria.curve,
                mix=self.criteria.get("mix", False),
            )


def with_criteria(result: Result, criteria: Criteria) -> Result:
    """A single encode's result, with the criteria by which its `passed` is judged."""
    return replace(result, criteria=Report([result], **criteria).criteria)


@overload
def load(  # type: ignore[overload-overlap]  # a str is also a sequence of paths
    logs: StrPath, *, stills: bool = ..., **criteria: Unpack[Criteria]
) -> Result | Report: ...
@overload
def load(logs: Encodes, *, stills: bool = ..., **criteria: Unpack[Criteria]) -> Report: ...
def load(
    logs: StrPath | Encodes, *, stills: bool = True, **criteria: Unpack[Criteria]
) -> Result | Report:
    """Reads JSON logs, Fovea's or libvmaf's, which are listed as `score` lists encodes.

    One path whose log holds one encode gives a `Result`, and anything else a `Report`. With
    `stills`, the page may read pictures from the files that the logs name.
    """
    results = read_logs(list_encodes(logs), criteria.get("mix", False), stills)
    if isinstance(logs, str | os.PathLike) and len(results) == 1:
        return with_criteria(results[0], criteria)
    return Report(results, **criteria)
