"""BD-rate, against SciPy's PCHIP."""

import ctypes
from ctypes import c_char, c_char_p, c_double, c_int, c_size_t, c_void_p

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

ANCHOR = [(500, 60), (1000, 78), (2000, 89), (4000, 95)]
RIVAL = [(400, 65), (900, 82), (2500, 96)]


class Ladder(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("rungs", c_void_p), ("count", c_int))


class Result(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("names", c_char_p * 2),
        *((name, c_double) for name in ("percent", "low", "high", "overlap")),
        ("note", c_char * 512),
    )


@pytest.fixture(scope="module")
def bd_rate(build_dir):
    library = ctypes.CDLL(build_dir / "src/libfovea.so")

    def compare(anchor, rival):
        rungs = [np.array(ladder, float, order="C") for ladder in (anchor, rival)]
        ladders = [
            Ladder(n, r.ctypes.data, len(r)) for n, r in zip((b"a", b"b"), rungs, strict=True)
        ]
        result = Result(ctypes.sizeof(Result))
        assert library.fovea_bd_rate(*map(ctypes.byref, (*ladders, result))) == 0
        return result

    return compare


def test_random_ladders_agree_with_scipy(bd_rate):
    random = np.random.default_rng(1)
    compared = 0
    for _ in range(300):
        ladders = [
            np.sort(
                np.c_[10 ** random.uniform(5, 7, count), random.uniform(20, 100, count)], axis=0
            )
            for count in random.integers(2, 9, 2)
        ]
        result = bd_rate(*map(random.permutation, ladders))
        low, high = max(rungs[0, 1] for rungs in ladders), min(rungs[-1, 1] for rungs in ladders)
        if low >= high:
            assert np.isnan(result.percent)
            continue
        a, b = (PchipInterpolator(r[:, 1], np.log10(r[:, 0])).integrate(low, high) for r in ladders)
        assert result.percent == pytest.approx(100 * (10 ** ((b - a) / (high - low)) - 1), abs=1e-8)
        assert (result.low, result.high, result.note) == (low, high, b"")
        compared += 1
    assert compared > 250


@pytest.mark.parametrize(
    ("rung", "words"),
    [
        ((1500, 80), b"matches or beats"),
        ((3000, 96), b"matches or beats"),
        ((900, 70), b"matches or beats"),
        ((0, 70), b"without a bitrate"),
        ((700, np.nan), b"finite score"),
        ((9000, np.inf), b"finite score"),
    ],
)
def test_an_unusable_rung_is_left_out_with_a_note(bd_rate, rung, words):
    result = bd_rate(ANCHOR, [rung, *RIVAL])
    assert result.percent == bd_rate(ANCHOR, RIVAL).percent
    assert result.overlap == 30 / 36
    assert result.note.startswith(b"b: left out 1 rung ")
    assert words in result.note


@pytest.mark.parametrize(
    ("rival", "words"),
    [
        ([], b"at least 2"),
        ([(900, 80)], b"at least 2"),
        ([(900, 80), (1800, 70)], b"at least 2"),
        ([(900, 95), (1800, 99)], b"do not overlap"),
    ],
)
def test_no_figure_without_a_common_range(bd_rate, rival, words):
    result = bd_rate(ANCHOR, rival)
    assert np.isnan([result.percent, result.low, result.high]).all()
    assert words in result.note
