"""What encodes must meet, and how they are compared."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, cast

from . import _abi
from ._library import StrPath, check_argument, choice, from_c, lib, to_c

if TYPE_CHECKING:
    from ._report import Report
    from ._result import Result

    Saved = StrPath | Result | Report

# "vmaf.p5=85", a list of such strings, or {"vmaf.p5": 85}.
Limits = str | float | Sequence[str] | Mapping[str, float]

_GATES = {
    "fail_under": "under",
    "fail_over": "over",
    "fail_drop": "drop",
    "fail_bd_rate": "bd_rate",
}


class Criteria(TypedDict, total=False):
    """The keywords for judging and comparing, which are named as the command's flags are."""

    fail_under: Limits
    fail_over: Limits
    fail_drop: Limits
    fail_bd_rate: Limits
    min_coverage: float
    strict: bool
    allow: str | Sequence[str]
    bitrate_at: Limits
    baseline: Saved | Sequence[Saved]
    bd_curve: Literal["pareto", "hull"]
    mix: bool


class Verdict(NamedTuple):
    """The outcome of one check, on encode number `encode` or else on a ladder."""

    name: str  # as a flag, such as "--fail-under vmaf.mean=93"
    passed: bool
    value: float
    limit: float
    reason: str  # why it failed
    encode: int | None
    ladder: str | None


def verdict_from_c(verdict: _abi.Verdict, encode: int | None) -> Verdict:
    name, reason, ladder = map(from_c, (verdict.name, verdict.reason, verdict.ladder))
    return Verdict(
        name, verdict.passed, verdict.value, verdict.limit, reason, encode, ladder or None
    )


def take_criteria(keywords: Any) -> Criteria:
    """Moves the criteria out of a dictionary of keywords."""
    names = keywords.keys() & Criteria.__annotations__.keys()
    return cast(Criteria, {name: keywords.pop(name) for name in names})


def _texts(limits: Limits) -> list[bytes]:
    if isinstance(limits, Mapping):
        return [to_c(f"{name}={float(limit)!r}") for name, limit in limits.items()]
    if isinstance(limits, str) or not isinstance(limits, Sequence):
        return [to_c(str(limits))]
    return list(map(to_c, limits))


class NativeCriteria:
    """Owns a FoveaCriteria. Making one checks the form of every keyword."""

    def __init__(self, criteria: Criteria) -> None:
        self.handle = handle = ctypes.c_void_p(lib.fovea_criteria_create())
        if not handle:
            raise MemoryError
        weakref.finalize(self, lib.fovea_criteria_destroy, handle).atexit = False
        for keyword, check in _GATES.items():
            for text in _texts(cast(Limits, criteria.get(keyword, ()))):
                code = _abi.CHECKS.index(check)
                check_argument(keyword, lib.fovea_criteria_add_gate, handle, code, text)
        if criteria.get("fail_drop") and "baseline" not in criteria:
            raise ValueError("fail_drop needs a baseline")
        self.add_targets("bitrate_at", criteria.get("bitrate_at", ()))
        for codes in _texts(criteria.get("allow", ())):
            check_argument("allow", lib.fovea_criteria_allow, handle, codes)
        if "min_coverage" in criteria:
            percent = criteria["min_coverage"]
            check_argument("min_coverage", lib.fovea_criteria_set_min_coverage, handle, percent)
        lib.fovea_criteria_set_strict(handle, criteria.get("strict", False))
        self.curve = choice("bd_curve", criteria.get("bd_curve", "pareto"), _abi.CURVES)

    def add_targets(self, keyword: str, targets: Limits) -> None:
        for text in _texts(targets):
            check_argument(keyword, lib.fovea_criteria_add_target, self.handle, text)

    def check_names(self, tables: Sequence[object]) -> None:
        """Raises ValueError for a gate on a score that the first table with columns lacks."""
        if table := next(filter(lib.fovea_scores_columns, tables), None):
            check_argument("criteria", lib.fovea_criteria_check_names, self.handle, table)
