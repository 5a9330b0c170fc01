"""The official versions, the stand-in, and FOVEA_MODEL_PATH."""

import json
import random

import pytest
from model.kit import CHECKSUMS, NOT_FOUND, STAND_IN, final_score, made_up

TYPICAL = [0.95, 4, 0.5, 0.8, 0.9, 0.95]
SHA256 = {
    file.split("/")[-1][:-5]: digest
    for digest, file in map(str.split, CHECKSUMS.read_text().splitlines())
}
RECORD = json.loads(STAND_IN.read_text())["stand_in"]
BOUND = RECORD["max_error"]
FLAGS = [(), ("enable_transform",), ("disable_clip",), ("enable_transform", "disable_clip")]

# Unclipped scores of the official vmaf_v0.6.1, and what follows its regressor.
RECORDED = [
    ([0.95, 4, 0.5, 0.8, 0.9, 0.95], 83.50544061008935),
    ([1, 0, 1, 1, 1, 1], 97.42804264261031),
    ([0, 0, 0, 0, 0, 0], 4.336670510919477),
    ([1.5, 130, 1.5, 1.5, 1.5, 1.5], 143.61218835557284),
    ([0.7, 21, 0.15, 0.4, 0.55, 0.7], 34.76273339556856),
    ([1.3, 60, 0.1, 1.4, 0.2, 1.1], 145.06255231154347),
    ([0.88, 9.5, 0.31, 0.66, 0.78, 0.86], 65.50977510740307),
    ([0.2, 110, 1.2, 0.1, 0.9, 0.3], 93.37192685834127),
]
PHONE = {"p0": 1.70674692, "p1": 1.72643844, "p2": -0.00705305, "out_gte_in": "true"}
OFFICIAL_STEPS = made_up(score_transform=PHONE, score_clip=[0, 100])


def official(probe, version, *args, **kwargs):
    answer = probe(f"version={version}", *args, **kwargs)
    if answer.versions[version] != "built-in":
        pytest.skip(f"this build lacks the official {version}")
    return answer


@pytest.mark.parametrize(
    ("version", "flags", "features", "score"),
    [
        ("vmaf_v0.6.1", (), TYPICAL, 83.50544061008935),
        ("vmaf_v0.6.1", ("enable_transform",), TYPICAL, 96.69171319365988),
        ("vmaf_4k_v0.6.1", (), TYPICAL, 89.30698468317492),
        ("vmaf_4k_v0.6.1", ("enable_transform",), TYPICAL, 89.30698468317492),
        ("vmaf_b_v0.6.3", (), TYPICAL, 82.55743748512458),
        ("vmaf_v1.0.16_3d0h", (), [1, 5, 0.95, 4], 83.80052174779618),
        ("vmaf_v1.0.16_3d0h", (), [1, 0, 0.95, 4], 82.871797096355),
    ],
)
def test_libvmaf_score(probe, version, flags, features, score):
    assert official(probe, version, *flags, rows=[features]).scores[0][0] == score


def test_libvmaf_statistics(probe):
    scores = official(probe, "vmaf_b_v0.6.3", rows=[TYPICAL]).scores[0]
    assert scores[21:] == [
        81.90547646983632,
        1.1061842839994882,
        79.7583140748003,
        83.74182788985178,
    ]


@pytest.mark.parametrize("version", SHA256)
def test_embedded_text_is_the_official_file(probe, version):
    answer = official(probe, version)
    assert answer.info == {
        "label": version,
        "source": "built-in",
        "path": "",
        "sha256": SHA256[version],
    }
    assert answer.warnings == []


def test_a_file_does_not_replace_an_embedded_model(probe, tmp_path):
    (tmp_path / "vmaf_v0.6.1.json").write_text(json.dumps(made_up()))
    assert official(probe, "vmaf_v0.6.1", model_path=tmp_path).info["source"] == "built-in"


def test_bare_build_holds_only_the_stand_ins(bare_probe):
    stand_ins = {"vmaf_v0.6.1": "stand-in", "vmaf_v0.6.1neg": "stand-in"}
    assert bare_probe().versions == dict.fromkeys(SHA256, "") | stand_ins
    assert len(SHA256) == 17


@pytest.mark.parametrize(
    ("version", "advice"),
    [
        ("vmaf_4k_v0.6.1", "make MODELS="),
        ("vmaf_v1.0.16_3d0h", "FOVEA_MODEL_PATH"),
        ("VMAF_v0.6.1", "vmaf_v1.0.16_hfr_5d0h"),
        ("../vmaf_v0.6.1", "as a path"),
    ],
)
def test_absent_version(bare_probe, version, advice):
    answer = bare_probe(f"version={version}")
    assert answer.status == NOT_FOUND
    assert version in answer.error
    assert advice in answer.error


@pytest.mark.parametrize(
    "file", ["own", "vmaf_v0.6.1", "vmaf_v1.0.16_3d0h", "vmaf_v1.0.16/vmaf_v1.0.16_3d0h"]
)
def test_model_path(bare_probe, tmp_path, file):
    paths = [tmp_path / folder / f"{file}.json" for folder in ("first", "second")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(made_up()))
    folders = f":{tmp_path}/absent::{tmp_path}/first:{tmp_path}/second:"
    answer = bare_probe(f"version={paths[0].stem}", model_path=folders)
    assert (answer.info["source"], answer.info["path"]) == ("file", str(paths[0]))
    assert answer.warnings == []


def test_broken_file_on_the_path_is_an_error(bare_probe, tmp_path):
    (tmp_path / "vmaf_v0.6.1.json").write_text("{")
    answer = bare_probe("version=vmaf_v0.6.1", model_path=tmp_path)
    assert f"{tmp_path}/vmaf_v0.6.1.json" in answer.error


@pytest.mark.parametrize("version", ["vmaf_v0.6.1", "vmaf_v0.6.1neg"])
def test_stand_in_says_what_it_is(bare_probe, version):
    answer = bare_probe(f"version={version}")
    [(code, message)] = answer.warnings
    assert (code, answer.info["source"]) == ("stand-in", "stand-in")
    for part in (f"{version} ", f"{BOUND:g}", "make MODELS="):
        assert part in message
    assert len(message) <= 120
    limits = [["adm_enhn_gain_limit=1"], [], *[["vif_enhn_gain_limit=1"]] * 4]
    assert answer.options == (limits if version.endswith("neg") else [[]] * 6)


def test_stand_in_warns_outside_its_range(probe):
    def codes(*rows):
        return [code for code, _ in probe(f"path={STAND_IN}", rows=rows).warnings]

    assert codes(RECORD["feature_min"], RECORD["feature_max"]) == ["stand-in"]
    for i, high in enumerate(RECORD["feature_max"]):
        rows = [[*TYPICAL[:i], value, *TYPICAL[i + 1 :]] for value in (-0.001, high + 0.001)]
        assert codes(*rows) == ["stand-in", "stand-in-range", "stand-in-range"]


@pytest.mark.parametrize("version", ["vmaf_v0.6.1", "vmaf_v0.6.1neg"])
@pytest.mark.parametrize("flags", FLAGS)
def test_stand_in_against_recorded_scores(bare_probe, version, flags):
    answer = bare_probe(f"version={version}", *flags, rows=[row for row, _ in RECORDED])
    for [got], (_, score) in zip(answer.scores, RECORDED, strict=True):
        assert abs(got - final_score(OFFICIAL_STEPS, score, flags)) <= BOUND


@pytest.mark.parametrize("flags", FLAGS)
def test_stand_in_bound_on_fresh_points(probe, flags):
    # A fifth of the values lie on a face of the range.
    rng = random.Random(len("".join(flags)))
    rows = [
        [high * min(max(rng.uniform(-0.125, 1.125), 0), 1) for high in RECORD["feature_max"]]
        for _ in range(10_000)
    ]
    wanted = official(probe, "vmaf_v0.6.1", *flags, rows=rows)
    got = probe(f"path={STAND_IN}", *flags, rows=rows)
    assert got.features == wanted.features
    assert max(abs(a - b) for [a], [b] in zip(got.scores, wanted.scores, strict=True)) <= BOUND
