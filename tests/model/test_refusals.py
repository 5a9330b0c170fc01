"""Each malformed or oversized model is refused, with the file's name and the cause."""

import json

import pytest
from model.kit import DATA, IO, UNSUPPORTED, collection, made_up, svm_text


def transform(**members):
    return made_up(score_transform=members)


def svm(**settings):
    return made_up(model=svm_text(**settings))


def row(text):
    return made_up(model=svm_text([], total_sv=1) + text)


def odd_member(index, **changes):
    model = collection(3)
    model[str(index)]["model_dict"] |= changes
    return model


def wide(count):
    return made_up(feature_names=["f"] * count, norm_type="none")


def with_options(count):
    return made_up(feature_opts_dicts=[{f"o{i}": 1 for i in range(count)}, {}, {}])


def with_vectors(count):
    return collection(2, model=svm_text([(1, [])] * (count // 2)))


MALFORMED = [
    (b"", "not valid JSON"),
    (b"\xef\xbb\xbf", "not valid JSON"),
    (b'{\n"model_dict": ?}', "not valid JSON: line 2, column 15"),
    (b'{"model_dict": {', "cut short"),
    (b'{"model_dict": "a\\', "cut short"),
    (b"{}, {}", "more text follows"),
    (b"{} {}", "line 1, column 4"),
    (b'{"a": 1e999}', "not valid JSON"),
    (b"[" * 100_000, "not valid JSON"),
    ([], "no model_dict"),
    ({"model_dict": 1}, "no model_dict"),
    (made_up(model_type=...), "model_type must be"),
    (made_up(model_type="RANDOMFOREST"), "model_type must be"),
    (made_up(feature_names=[]), "feature_names must be a list"),
    (made_up(feature_names=["a", 2, "c"]), "feature_names must be a string"),
    (made_up(feature_opts_dicts=[{}]), "feature_opts_dicts must be 3 objects"),
    (made_up(feature_opts_dicts=[{}, [], {}]), "feature_opts_dicts must be an object"),
    (made_up(feature_opts_dicts=[{}, {"gain": [1]}, {}]), "option 'gain'"),
    (made_up(norm_type="clip_0to1"), "norm_type must be"),
    (made_up(slopes=[1, 1, 1]), "must be 4 numbers"),
    (made_up(slopes=[1, 1, "1", 1]), "must be 4 numbers"),
    (made_up(intercepts=[0] * 5), "must be 4 numbers"),
    (made_up(slopes=[0, 1, 1, 1]), "must not be 0"),
    (made_up(score_clip=[0]), "score_clip"),
    (made_up(score_clip=[100, 0]), "score_clip"),
    (made_up(chroma_correction_parameter=0), "other than 0"),
    (made_up(chroma_correction_parameter="1"), "other than 0"),
    (
        made_up(chroma_correction_parameter=1, feature_names=["adm3", "b", "c"]),
        "one speed_chroma feature, not 0",
    ),
    (
        made_up(chroma_correction_parameter=1, feature_names=["adm3", "speed_chroma", "adm3"]),
        "one adm3 feature, not 2",
    ),
    (made_up(score_transform=[]), "score_transform must be an object"),
    (transform(enabled="true"), "enabled"),
    (transform(p1="1"), "p1"),
    (transform(out_lte_in=True), "out_lte_in must be a string"),
    (transform(out_gte_in=False), "out_gte_in must be a string"),
    (transform(knots=[[0, 0]]), "2 to 10 points"),
    (transform(knots=[[i, i] for i in range(11)]), "2 to 10 points"),
    (transform(knots=[[0, 0], [1]]), "two numbers"),
    (transform(knots=[[0, 0], [0, 1]]), "x must rise"),
    (transform(knots=[[0, 1], [1, 0]]), "y must not fall"),
    (made_up(model=...), "LIBSVM text"),
    (made_up(model=""), "expected the line 'SV'"),
    (svm(svm_type="c_svc"), "line 1 of the LIBSVM text: svm_type 'c_svc'"),
    (svm(kernel_type="precomputed"), "kernel_type 'precomputed'"),
    (svm(nr_class=3), "nr_class is 3"),
    (svm(label=1), "unknown setting 'label'"),
    (svm(gamma="0,3"), "found '0,3'"),
    (svm(gamma="nan"), "a finite number"),
    (svm(gamma=""), "expected a number"),
    (svm(rho="1 2"), "the end of the line"),
    (svm(total_sv=-1), "a whole number"),
    (svm(total_sv=5), "only 4 of 5"),
    (svm(total_sv=3), "more support vectors"),
    *(
        (svm(**{key: None}), f"{key} is missing")
        for key in ("svm_type", "kernel_type", "total_sv", "rho", "gamma")
    ),
    (svm(kernel_type="sigmoid"), "coef0 is missing"),
    (svm(kernel_type="polynomial", coef0=1), "degree is missing"),
    (row("1:1"), "line 8 of the LIBSVM text: expected a finite number, found '1:1'"),
    (row("1 1"), "':' after an index"),
    (row("1 1:\n2"), "expected a number"),
    (row("1 1:1e999"), "a finite number"),
    (row("1 0:1"), "index 0"),
    (row("1 2:1 2:1"), "index 2"),
    (row("1 4:1"), "index 4"),
    (row("1 4294967297:1"), "not one of the 3 features"),
    (collection(1), "a collection needs"),
    (collection(2) | {"1": 1}, "member 1: not a VMAF model"),
    (odd_member(1, model_type="LIBSVMNUSVR"), "member 1: model_type must be"),
    (odd_member(2, model_type="RESIDUEBOOTSTRAP_LIBSVMNUSVR"), "member 2: its model_type differs"),
    (odd_member(2, feature_names=["a", "b", "c"]), "member 2: its features"),
    (odd_member(1, feature_opts_dicts=[{}, {"a": 1}, {}]), "member 1: its features"),
    (odd_member(2, slopes=[1]), "member 2: slopes"),
    (made_up() | {"stand_in": {}}, "stand_in needs"),
]


def assert_refused(answer, status, cause, name="made-up.json"):
    assert answer.status == status
    assert name in answer.error
    assert cause in answer.error


@pytest.mark.parametrize(("model", "cause"), MALFORMED, ids=[cause for _, cause in MALFORMED])
def test_malformed(probe, model, cause):
    assert_refused(probe.file(model), DATA, cause)


@pytest.mark.parametrize(
    ("make", "limit", "past", "cause"),
    [
        (wide, 64, 65, "64 features"),
        (with_options, 64, 65, "64 options"),
        (collection, 1000, 1001, "1000 members"),
        (with_vectors, 200_000, 200_002, "200000 support vectors"),
        (lambda n: made_up(extra=[0] * n), 499_900, 500_001, "500000 JSON values"),
        (lambda n: json.dumps(made_up()).encode().ljust(n), 32 << 20, (32 << 20) + 1, "32 MiB"),
    ],
)
def test_limit(probe, make, limit, past, cause):
    answer = probe.file(make(limit), rows=[[1] * 64])
    assert (answer.status, len(answer.scores)) == (0, 1)
    assert_refused(probe.file(make(past)), UNSUPPORTED, cause)


def test_promise_of_too_many_vectors(probe):
    assert_refused(probe.file(svm(total_sv=10**30)), UNSUPPORTED, "support vectors")


def test_limit_of_overloads(probe):
    overloads = [word for i in range(257) for word in ("overload", "vif", f"key{i}", "1")]
    assert probe.file(made_up(), *overloads[:-4]).status == 0
    assert probe.file(made_up(), *overloads).status == UNSUPPORTED


def test_unreadable_files(probe, tmp_path):
    assert_refused(probe(f"path={tmp_path}/absent.json"), IO, "No such file", "absent.json")
    assert_refused(probe(f"path={tmp_path}"), IO, "Is a directory", str(tmp_path))
    assert_refused(probe(f"path={tmp_path}/old.pkl"), UNSUPPORTED, "pickle", "old.pkl")
    assert_refused(probe("path=/dev/zero"), UNSUPPORTED, "32 MiB", "/dev/zero")
