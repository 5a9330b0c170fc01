"""Manifests and saved pieces: as they are written, and mutated."""

import hashlib
import os
import random
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest
from fovea import Coverage, Format
from fovea.cluster import Title, _plan, _store, read_manifest
from fovea.cluster._plan import Span

SAMPLE = Path(__file__).with_name("version3.piece")
KEY, SPAN = "0123456789abcdef" * 4, Span(0, 0, 3)
ROUNDS = 30_000 if "FOVEA_TEST_FULL" in os.environ else 1500
MANIFEST = """name,reference,distorted,frame_cnt,width,height,pixel_format,bitdepth,notes
café,a.y4m,"b, final.mp4",24,,,,,
two,/films/c.yuv,d.yuv,,64,48,422,10,anything
"""


def read(tmp_path, data):
    (tmp_path / "list.csv").unlink(missing_ok=True)  # much quicker than truncating it
    (tmp_path / "list.csv").write_bytes(data)
    return read_manifest(tmp_path / "list.csv")


def separated(delimiter):
    return MANIFEST.replace(",", delimiter).replace(delimiter + " final", ", final")


@pytest.mark.parametrize(
    "data",
    [
        *(MANIFEST.encode(e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(separated(delimiter).encode() for delimiter in (";", "\t", ", ")),
        *(MANIFEST.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n,,,\n", ",,\n")),
        f"sep=;\nMy catalogue;;\n\n{separated(';')}".encode(),
        MANIFEST.replace("reference,distorted,frame_cnt", " REF,Distorted ,Frame Cnt").encode(),
        MANIFEST.replace("24", "24.0").encode(),
    ],
)
def test_a_manifest_as_spreadsheets_save_it(tmp_path, data):
    assert read(tmp_path, data) == [
        Title(f"{tmp_path}/a.y4m", f"{tmp_path}/b, final.mp4", "café", {"frame_limit": 24}),
        Title("/films/c.yuv", f"{tmp_path}/d.yuv", "two", {"raw": Format(64, 48, 10, "422")}),
    ]


@pytest.mark.parametrize(
    ("row", "problem"),
    [("a,b,1.000", "plain digits"), ("a,,", "needs both"), ("a,b,1,c", "more cells")],
)
def test_a_bad_row_spoils_only_itself(tmp_path, row, problem):
    bad, good = read(tmp_path, f"ref,dis,frame_cnt\n{row}\na,b,1\n".encode())
    assert "list.csv: line 2: " in bad.problem and problem in bad.problem
    assert good.problem is None


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"a,b\n",
        b"ref,dis\n",
        b"ref,dis,reference\na,b,c",
        b'ref,dis\na,"b\nc,d\n',
        b"PK\3\4\x81",
    ],
)
def test_a_bad_manifest_is_named(tmp_path, data):
    with pytest.raises(ValueError, match=r"list\.csv: "):
        read(tmp_path, data)


@pytest.mark.parametrize("version", _store.VERSIONS)
def test_a_piece_of_each_version_opens(version):
    piece = _store.decode(KEY, SPAN, SAMPLE.with_name(f"version{version}.piece").read_bytes())
    assert piece["psnr_y"].tolist() == [33.35982668771041, 32.10656489376988]
    assert piece.aggregates == {"apsnr_y": 33.072946744834304}
    assert piece.frames.tolist() == piece.pairs["distorted_frame"].tolist() == [0, 2]
    assert (piece.format, piece.reference.path) == (Format(64, 48), "ref.y4m")
    assert [warning.code for warning in piece.warnings] == ["unknown-option"]
    assert piece.main_scores == ("psnr_y",)


def test_the_newest_version_is_the_one_that_is_written():
    piece = _store.decode(KEY, SPAN, SAMPLE.read_bytes())
    assert piece.coverage == Coverage(5, 3, held=((1, 1),), missing=((3, 4),), extra=((2, 2),))
    assert [note.code for note in piece.notes] == ["even-subsample"]
    assert piece._metric_options == (("psnr", "", "min_sse=0.5"),)
    assert _store.encode(KEY, SPAN, piece) == SAMPLE.read_bytes()


def mutations(data, seed):
    rng = random.Random(seed)
    words = [*b'" , ; [ ] { } - 0 .5 e999 null true NaN \\ud800 \\u0000 \0 \n \xff'.split(b" ")]
    words += [b"9" * 11, b"9" * 30, b"[" * 5000, b""]
    for _ in range(ROUNDS):
        mutant = bytearray(data)
        for _ in range(rng.choice([1, 1, 2, 5])):
            at = rng.randrange(len(mutant) + 1)
            new = rng.choice([rng.choice(words), rng.randbytes(1), mutant[at // 2 :][:9]])
            mutant[at : at + rng.choice([0, 1, 1, 4, 60])] = new
        yield bytes(mutant)


def test_no_mutated_piece_is_accepted():
    for mutant in set(mutations(SAMPLE.read_bytes(), 1)) - {SAMPLE.read_bytes()}:
        with pytest.raises(ValueError):
            _store.decode(KEY, SPAN, mutant)


def test_a_mutated_piece_with_a_right_checksum_is_refused_or_usable():
    accepted = 0
    for body in mutations(SAMPLE.read_bytes().partition(b"\n")[2], 2):
        try:
            piece = _store.decode(KEY, SPAN, _store.seal(body))
        except ValueError:
            continue
        accepted += 1
        assert piece.pooled.keys() == piece.columns.keys()
        piece.write(os.devnull, "json")
        piece.write(os.devnull, "html")
    assert 0 < accepted < ROUNDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_mutated_manifest_is_refused_or_read(tmp_path, encoding):
    accepted = 0
    for mutant in mutations(MANIFEST.encode(encoding), 3):
        try:
            titles = read(tmp_path, mutant)
        except ValueError as error:
            assert "list.csv: " in str(error)
            continue
        accepted += 1
        assert all(title.problem or (title.reference and title.distorted) for title in titles)
    assert 0 < accepted < ROUNDS


def test_the_key_of_a_piece_outlives_a_release(monkeypatch):
    """If this changes, what users saved is no longer found. Only a corrected score may do that,
    by raising the first number: the first release's was 1."""
    found = SimpleNamespace(st_mode=stat.S_IFREG, st_size=1, st_mtime_ns=2, st_ctime_ns=3)
    monkeypatch.setattr(_plan, "os", SimpleNamespace(stat=lambda path: found))
    monkeypatch.setattr(_plan, "_names_other_files", lambda path: False)
    task = _plan.Task("/a", "/b", {"features": "psnr", "threads": 2}, ("digest",), version="9.9")
    model = '"disable_clip": false, "enable_transform": false, "name": "vmaf", "overloads": {}'
    text = (
        '[2, ["digest"], [["/a", 1, 2, 3], ["/b", 1, 2, 3]], '
        '{"features": [{"name": "psnr", "options": {}}], '
        f'"models": [{{{model}, "path": null, "version": "vmaf_v0.6.1"}}]}}]'
    )
    assert _plan._key(task) == hashlib.sha256(text.encode()).hexdigest()
