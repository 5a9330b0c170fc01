"""Every branch of prediction, on made-up models, bit for bit against plain Python."""

import hashlib
import json
import math
import random

import pytest
from model.kit import collection, final_score, made_up, raw_score, svm_text, total

rng = random.Random(1)
ROWS = [
    [rng.uniform(0, 1.2), rng.choice([0, 5]) * rng.random(), rng.uniform(0, 30)] for _ in range(60)
]
FLAGS = [(), ("enable_transform",), ("disable_clip",), ("enable_transform", "disable_clip")]
CURVE = {"p0": 31.7, "p1": 0.9, "p2": -0.004}
KNOTS = [[50, 40], [60, 65], [70, 65], [80, 90]]

MODELS = {
    "rbf": {},
    "epsilon_svr": {"model": svm_text(svm_type="epsilon_svr", probA=0.1)},
    "linear": {"model": svm_text(kernel_type="linear", gamma=None)},
    "sigmoid": {"model": svm_text(kernel_type="sigmoid", coef0=0.2)},
    **{
        f"degree {n}": {"model": svm_text(kernel_type="polynomial", coef0=0.2, degree=n)}
        for n in (0, 3, 6)
    },
    "no vectors": {"model": svm_text([])},
    "no norm": {"norm_type": "none", "slopes": ..., "intercepts": ...},
    "unused slopes": {"norm_type": "none"},
    "bootstrap type": {"model_type": "RESIDUEBOOTSTRAP_LIBSVMNUSVR"},
    "clip": {"score_clip": [55, 75]},
    "chroma": {"chroma_correction_parameter": 12},
    "chroma, no norm": {"chroma_correction_parameter": 12, "norm_type": "none"},
    "curve": {"score_transform": CURVE, "score_clip": [55, 75]},
    "enabled": {"score_transform": CURVE | {"enabled": True}},
    **{f"only {key}": {"score_transform": {key: value}} for key, value in CURVE.items()},
    "nulls": {"score_transform": {"p0": None, "p1": 2, "knots": None}, "score_clip": None},
    "empty transform": {"score_transform": {}},
    "knots": {"score_transform": {"knots": KNOTS}},
    "curve and knots": {"score_transform": CURVE | {"knots": KNOTS}},
    "at most": {"score_transform": CURVE | {"out_lte_in": "true", "out_gte_in": "false"}},
    "at least": {"score_transform": CURVE | {"out_gte_in": "true", "out_lte_in": "True"}},
}


def test_rows_reach_every_side_of_the_knots_clip_and_curve():
    scores = [raw_score(made_up(), row) for row in ROWS]
    assert {sum(x <= score for x, _ in KNOTS) for score in scores} == {0, 1, 2, 3, 4}
    curved = made_up(**MODELS["enabled"])
    assert {final_score(curved, score) > score for score in scores} == {False, True}


@pytest.mark.parametrize("name", MODELS)
def test_score(probe, name):
    model = made_up(**MODELS[name])
    for flags in FLAGS:
        answer = probe.file(model, *flags, rows=ROWS)
        assert (answer.error, answer.outputs, answer.warnings) == ("", ["vmaf"], [])
        assert answer.scores == [[final_score(model, raw_score(model, r), flags)] for r in ROWS]


def test_a_score_worked_by_hand(probe):
    # x = (1, 2, 3); 2 * (1 + 3) - 1 * 2 - 0.5 = 5.5; (5.5 - 1.5) / 0.25 = 16; 1 + 16 * 16 / 8 = 33
    model = made_up(
        slopes=[0.25, 2, 1, 1],
        intercepts=[1.5, 0, 1, -1],
        model=svm_text([(2, [1, 0, 1]), (-1, [0, 1, 0])], kernel_type="linear", rho=0.5),
        score_transform={"p0": 1, "p2": 0.125, "enabled": True},
    )
    assert probe.file(model, rows=[[0.5, 1, 4]]).scores == [[33]]


def test_nan_passes_the_clip(probe):
    answer = probe.file(made_up(score_clip=[0, 100]), rows=[[math.nan, 1, 1]])
    assert math.isnan(answer.scores[0][0])


def percentile(values, percent):
    rank = percent * (len(values) - 1) / 100
    low, high, ordered = math.floor(rank), math.ceil(rank), sorted(values)
    if low == high:
        return ordered[low]
    return ordered[low] * (high - rank) + ordered[high] * (rank - low)


def collection_scores(members, row, flags):
    def finish(score):
        return final_score(members[1], score, flags)

    raw = [raw_score(member, row) for member in members]
    others = raw[1:]
    mean = total(others) / len(others)
    deviation = math.sqrt(total((y - mean) * (y - mean) for y in others) / len(others))
    return [
        *(final_score(member, y, flags) for member, y in zip(members, raw, strict=True)),
        finish(mean),
        deviation * ((finish(mean + 0.01) - finish(mean - 0.01)) / 0.02),
        finish(percentile(others, 2.5)),
        finish(percentile(others, 97.5)),
    ]


@pytest.mark.parametrize("count", [2, 6, 42])  # 41 members put the percentiles on whole ranks
@pytest.mark.parametrize("flags", FLAGS)
def test_collection(probe, count, flags):
    model = collection(count, score_clip=[0, 70])
    model["0"]["model_dict"]["model_type"] = "LIBSVMNUSVR"
    model["1"]["model_dict"] |= {"score_transform": CURVE, "score_clip": [20, 60]}
    answer = probe.file(model, "name=q", *flags, rows=ROWS[:15])
    members = [f"q_{i:04}" for i in range(1, count)]
    assert answer.outputs == ["q", *members, "q_bagging", "q_stddev", "q_ci_p95_lo", "q_ci_p95_hi"]
    assert answer.scores == [collection_scores(list(model.values()), r, flags) for r in ROWS[:15]]


def test_collection_skips_keys_out_of_sequence(probe):
    model = collection(4)
    shuffled = {"note": 1} | {key: model[key] for key in "0312"}
    expected = collection_scores([model[key] for key in "012"], ROWS[0], ())
    assert probe.file(shuffled, rows=ROWS[:1]).scores == [expected]


def test_files_as_other_tools_save_them(probe):
    members = made_up(model=svm_text().replace("\n", "\r\n").rstrip(), unknown=[10**30])[
        "model_dict"
    ]
    model = {"param_dict": {"model": 1}, "model_dict": dict(reversed(members.items()))}
    text = json.dumps(model, indent="\t").replace("\n", "\r\n").encode("utf-8-sig")
    assert probe.file(text, rows=ROWS).scores == [[raw_score(made_up(), row)] for row in ROWS]


def test_info_has_the_checksum_at_every_padding(probe):
    for spaces in range(64):
        text = json.dumps(made_up()).encode() + b" " * spaces
        path, sha256 = str(probe.folder / "made-up.json"), hashlib.sha256(text).hexdigest()
        assert probe.file(text).info == {
            "label": path,
            "source": "file",
            "path": path,
            "sha256": sha256,
        }


def test_options_and_overloads(probe):
    model = made_up(
        feature_opts_dicts=[{"a": 0.1, "b": 1080, "c": True, "d": "x y"}, {}, {"e": False}]
    )
    own = [["a=0.10000000000000001", "b=1080", "c=true", "d=x y"], [], ["e=false"]]
    overloads = "overload adm a 1 overload vif v 2 overload adm z 3 overload adm a 4"
    for metric, added in {"adm": ["a=4", "z=3"], "vif": ["v=2"], "motion": []}.items():
        answer = probe.file(model, f"metric={metric}", *overloads.split())
        assert answer.features == model["model_dict"]["feature_names"]
        assert answer.options == [options + added for options in own]


def test_decimal_comma_locale(probe, comma_locale):
    model = made_up(feature_opts_dicts=[{"a": 0.5}, {}, {}])
    answer = probe.file(model, f"locale={comma_locale}", rows=ROWS)
    assert answer.options[0] == ["a=0.5"]
    assert answer.scores == [[raw_score(model, row)] for row in ROWS]
