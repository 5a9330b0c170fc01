"""A real cluster of two workers on loopback, against single runs."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import clips
import dask
import fovea
import numpy as np
import psutil
import pytest
from fovea.cluster import Cluster, Title, _devices, _plan, _raw

TEMPORAL = [
    "motion=motion_five_frame_window=true:motion_moving_average=true",
    "float_motion",
    "speed_temporal",
]


@pytest.fixture(scope="module")
def client():
    with Cluster(workers=2) as cluster:
        yield cluster.client


def run(client, pair, state=None, piece_frames=5, **options):
    cluster = Cluster(client, state=state, piece_frames=piece_frames)
    (outcome,) = cluster.score_all([Title(*pair)], **options)
    assert outcome.error is None
    return outcome


def score_in_pieces(pair, length, **options):
    """The workers' steps, without Dask."""
    task = _plan.make_task(Title(*pair), options)
    key, spans = _plan.plan(task, length)
    return _plan.merge(spans, [_plan.score_piece(task, key, span, 1) for span in spans]), len(spans)


def test_the_overlap_serves_every_metric(build_dir, tmp_path, assert_same):
    pair = clips.write_pair(build_dir, tmp_path, 320, 176, frames=10)
    for name, metric in clips.registry(build_dir).items():
        for sample in ["", *metric["samples"]] if metric["outputs"] else []:
            options = {"models": [], "features": f"{name}={sample}", "threads": 1}
            merged, pieces = score_in_pieces(pair, 6, **options)
            assert pieces == (1 if "apsnr_y" in merged.aggregates else 2)
            assert_same(merged, fovea.score(*pair, **options))


@pytest.mark.parametrize("length", [1, 2, 7])
@pytest.mark.parametrize("subsample", [1, 3, 5])
@pytest.mark.parametrize("more", [{}, {"frame_limit": 15, "skip_reference": 2}])
def test_any_cut_gives_the_same(pair, assert_same, length, subsample, more):
    options = {"models": [], "features": TEMPORAL, "subsample": subsample, **more}
    merged, pieces = score_in_pieces(pair, length, **options)
    single = fovea.score(*pair, **options)
    assert pieces > 1
    assert_same(merged, single)
    assert merged.pairs["reference_frame"].tolist() == single.pairs["reference_frame"].tolist()


@pytest.mark.parametrize(
    ("feature", "subsample", "pieces"),
    [
        ("cvvdp", 1, 8),
        ("cvvdp=padding=symmetric:fps=60", 1, 8),
        ("cvvdp", 2, 6),
        ("xpsnr=frame_rate=50", 1, 8),
        ("xpsnr", 2, 1),  # its averages also take in the frames that are not logged
    ],
)
def test_pieces_merge_to_the_clips_score(pair, assert_same, feature, subsample, pieces):
    options = {"models": [], "features": feature, "subsample": subsample}
    merged, count = score_in_pieces(pair, 3, **options)
    assert count == pieces
    assert merged.aggregates.keys() & {"cvvdp_jod", "xpsnr_min"}
    assert_same(merged, fovea.score(*pair, **options))


def test_pieces_of_other_frames_are_not_merged(pair):
    task = _plan.make_task(Title(*pair), {})
    key, spans = _plan.plan(task, 12)
    shifted = [spans[0], spans[1]._replace(first=spans[1].first + 1)]
    assert _plan.merge(spans, [_plan.score_piece(task, key, span, 1) for span in shifted]) is None


def test_two_workers_equal_a_single_run(client, pair, assert_same):
    options = {"features": TEMPORAL, "skip_reference": 1}
    outcome, single = run(client, pair, **options), fovea.score(*pair, **options)
    assert outcome.pieces == 5
    assert_same(outcome.result, single)
    assert dict(outcome.result.warnings)["length"] == dict(single.warnings)["length"]


def test_apsnr_makes_one_piece(client, pair, assert_same):
    outcome = run(client, pair, features="psnr=enable_apsnr=true")
    assert outcome.pieces == 1
    assert_same(outcome.result, fovea.score(*pair, features="psnr=enable_apsnr=true"))


@pytest.mark.parametrize(
    "filters", ["scale=128:128", "select=n-9", "select=n-9,setpts=N/FRAME_RATE/TB", "fps=12"]
)
def test_files_that_are_paired_again(client, pair, encode, tmp_path, assert_same, filters):
    files = encode(pair[0], tmp_path / "ref.mkv"), encode(pair[0], tmp_path / "dis.mp4", filters)
    outcome = run(client, files, piece_frames=3, features=TEMPORAL)
    single = fovea.score(*files, features=TEMPORAL)
    assert outcome.pieces >= 4
    assert_same(outcome.result, single)
    assert (
        outcome.result.pairs["reference_frame"].tolist() == single.pairs["reference_frame"].tolist()
    )


def test_a_pipe_is_one_piece_and_is_not_saved(client, pair, tmp_path, assert_same):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cp", pair[1], pipe]):
        outcome = run(client, (pair[0], pipe), tmp_path / "state")
    assert (outcome.pieces, os.listdir(tmp_path / "state")) == (1, [])
    assert_same(outcome.result, fovea.score(*pair))


def test_a_length_that_was_overestimated(client, pair, tmp_path, assert_same):
    """Long frame headers make the file's size promise more frames than there are."""
    inflated = [tmp_path / path.name for path in pair]
    for path, copy in zip(pair, inflated, strict=True):
        head, first, rest = path.read_bytes().split(b"FRAME\n", 2)
        rest = rest.replace(b"FRAME\n", b"FRAME X" + b"x" * 30_000 + b"\n")
        copy.write_bytes(b"FRAME\n".join([head, first, rest]))
    outcome = run(client, inflated)
    assert outcome.pieces > 6
    assert_same(outcome.result, fovea.score(*pair))


def test_a_rerun_resumes_and_trusts_no_stale_piece(client, pair, tmp_path, assert_same):
    pair = [shutil.copy(path, tmp_path) for path in pair]
    state, single = tmp_path / "state", fovea.score(*pair)
    assert run(client, pair, state).reused == 0
    saved = sorted(state.iterdir())
    saved[0].unlink()
    saved[1].write_bytes(saved[1].read_bytes()[:-1] + b"\x01")
    shutil.copy(saved[3], saved[2])
    for reused in 2, 5:
        outcome = run(client, pair, state, threads=reused)
        assert outcome.reused == reused
        assert_same(outcome.result, single)
    assert run(client, pair, state, models="version=vmaf_v0.6.1:disable_clip").reused == 0

    before = os.stat(pair[1])
    with open(pair[1], "r+b") as file:
        file.seek(500_000)
        file.write(bytes(1000))
    os.utime(pair[1], ns=(before.st_atime_ns, before.st_mtime_ns))
    outcome = run(client, pair, state)
    assert outcome.reused == 0
    assert_same(outcome.result, fovea.score(*pair))


def test_a_killed_worker_loses_nothing(client, pair, tmp_path, assert_same):
    def die_in_second_piece(marker):
        from fovea.cluster import _plan

        real, calls = _plan.score_piece, []

        def score_piece(*arguments):
            calls.append(arguments)
            if len(calls) == 2 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments)

        _plan.score_piece = score_piece

    client.run(die_in_second_piece, tmp_path / "killed")
    before = set(client.run(os.getpid).values())
    outcome = run(client, pair, piece_frames=3, features=TEMPORAL)
    assert (tmp_path / "killed").exists()
    assert_same(outcome.result, fovea.score(*pair, features=TEMPORAL))
    while len(client.nthreads()) < 2:
        time.sleep(0.1)
    assert set(client.run(os.getpid).values()) != before


@pytest.mark.full
def test_a_title_that_crashes_workers_fails_alone(pair):
    own = os.getpid()

    class Crash:
        def __str__(self):
            return "true" if os.getpid() == own else os._exit(1)

    fatal = Title(*pair, options={"features": fovea.Feature("psnr", {"enable_mse": Crash()})})
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), Cluster(workers=1) as one:
        errors = {o.index: o.error for o in one.score_all([fatal, Title(*pair), Title(*pair)])}
    assert "died" in str(errors.pop(0))
    assert errors == {1: None, 2: None}


def test_a_local_cluster_listens_on_loopback_only(client):
    processes = map(psutil.Process, [os.getpid(), *client.run(os.getpid).values()])
    sockets = [s for p in processes for s in getattr(p, "net_connections", p.connections)()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_a_local_cluster_runs_without_dasks_profiler(client):
    setting = "distributed.worker.profile.enabled"
    assert set(client.run(dask.config.get, setting).values()) == {False}
    assert dask.config.get(setting)


def cluster_command(folder, *flags):
    command = [sys.executable, "-m", "fovea.cluster", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def test_a_catalogue_with_bad_rows(client, pair, tmp_path):
    (tmp_path / "cut.y4m").write_bytes(pair[1].read_bytes()[:700_000])
    rows = [
        "Name;Reference;Distorted;frame_cnt",
        f"=1+1;{pair[0]};{pair[1]};",
        f"missing;{pair[0]};none.y4m;",
        f"cut;{pair[0]};cut.y4m;",
        f"typo;{pair[0]};{pair[1]};ten",
        *(f'"x;@{n}";{pair[0]};{pair[1]};{n}' for n in range(1, 13)),
    ]
    (tmp_path / "list.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    flags = ["--scheduler", client.scheduler.address, "--piece_frames", "9", "--logs", "logs"]
    ended = cluster_command(tmp_path, "list.csv", "-o", "out.csv", *flags)
    assert ended.returncode == 2
    assert ended.stderr.endswith("3 of 16 failed\n")
    good, *table = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [row["status"] for row in table] == ["failed"] * 3 + ["ok"] * 12
    for row, cause in zip(table, ["none.y4m", "cut.y4m", "line 5: frame_cnt"], strict=False):
        assert cause in row["error"]
    assert [int(row["frames"]) for row in table[3:]] == list(range(1, 13))
    assert (good["name"], table[3]["name"]) == ("'=1+1", "x;'@1")
    assert float(good["vmaf_mean"]) == fovea.score(*pair).pooled["vmaf"]["mean"]
    assert len(json.loads((tmp_path / good["log"]).read_text())["frames"]) == 23


def test_the_table_judges_each_title(client, pair, encode, tmp_path):
    head, *frames = pair[1].read_bytes().split(b"FRAME\n")
    (tmp_path / "short.y4m").write_bytes(b"FRAME\n".join([head, *frames[:12]]))
    # Its size promises frames that it lacks, so it ends in a piece that is not the last.
    padding = b"FRAME X" + b"x" * 40_000 + b"\n"
    padded = b"FRAME\n".join([head, padding.join(frames[:14])])
    (tmp_path / "padded.y4m").write_bytes(padded)
    encodes = pair[0], encode(pair[1], tmp_path / "dis.mkv"), "short.y4m", "padded.y4m"
    (tmp_path / "list.csv").write_text("ref,dis\n" + "".join(f"{pair[0]},{e}\n" for e in encodes))
    flags = "list.csv", "--scheduler", client.scheduler.address, "--piece_frames", "5", "-n"

    def table(*more, status):
        ended = cluster_command(tmp_path, *flags, *more)
        assert ended.returncode == status, ended.stderr
        return list(csv.DictReader(ended.stdout.splitlines()))

    rows = table("--feature", "psnr", status=3)
    assert [row["status"] for row in rows] == ["ok", "ok", "incomplete", "incomplete"]
    assert [float(row["coverage"]) for row in rows] == [100, 100, 1200 / 23, 1400 / 23]
    single = fovea.score(pair[0], encodes[1], models=[], features="psnr")
    assert float(rows[1]["bitrate"]) == single.bitrate
    assert float(rows[1]["psnr_y_p5"]) == single.pooled["psnr_y"]["p5"]
    rows = table("--fail-under", "psnr.p5=59", "--min-coverage", "55", status=3)
    assert [row["status"] for row in rows] == ["ok", "rejected", "incomplete", "rejected"]
    assert "psnr_y.p5" in rows[1]["error"]


def test_semi_planar_input_by_flag_and_by_row(client, tmp_path):
    random = np.random.default_rng(1)
    for name in "ref.yuv", "dis.yuv":
        (tmp_path / name).write_bytes(random.bytes(64 * 48 * 3))
    rows = "ref,dis,width,height,pixel_format,bitdepth", ",,,", "64,48,420,8", "64,48,P010,"
    (tmp_path / "list.csv").write_text("\nref.yuv,dis.yuv,".join(rows))
    flags = "-w", "64", "-h", "48", "-p", "nv12", "-n", "--feature", "psnr"
    ended = cluster_command(tmp_path, "list.csv", "--scheduler", client.scheduler.address, *flags)
    assert ended.returncode == 0, ended.stderr

    def single(depth, semi_planar):
        raw = {"raw": fovea.Format(64, 48, depth), "raw_semi_planar": semi_planar}
        files = tmp_path / "ref.yuv", tmp_path / "dis.yuv"
        return fovea.score(*files, models=[], features="psnr", **raw).pooled["psnr_cb"]["mean"]

    expected = [single(8, True), single(8, False), single(10, True)]
    assert len(set(expected)) == 3
    table = csv.DictReader(ended.stdout.splitlines())
    assert [float(row["psnr_cb_mean"]) for row in table] == expected


def test_the_semi_planar_formats_are_the_commands(root):
    source = "".join(path.read_text() for path in root.glob("cli/*.c"))
    found = re.findall(r'\{"(\w+)", FOVEA_LAYOUT_(\d+), (\d+)\}', source)
    assert {name: (layout, int(depth)) for name, layout, depth in found} == _raw.SEMI_PLANAR


def test_pieces_are_dealt_to_the_devices(client, pair, tmp_path):
    """The emulator is device 0 alone, so only a run that reaches the second number fails."""
    flags = "-r", pair[0], "-d", pair[1], "--scheduler", client.scheduler.address, "-n"
    flags += "--feature", "psnr", "--backend", "emu", "--piece_frames", "12"
    ended = cluster_command(tmp_path, *flags, "--device", "0,7", "--state", "first")
    assert (ended.returncode, len(os.listdir(tmp_path / "first"))) == (2, 1), ended.stderr
    ended = cluster_command(tmp_path, *flags, "--device", "all")
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize(
    ("options", "dealt"),
    [
        ({}, [0, 1, 2, 0]),
        ({"forbidden_backends": ["cuda"]}, [0, 0, 0, 0]),
        ({"backend": "sycl"}, [0, 1, 0, 1]),
    ],
)
def test_all_devices_are_those_of_one_back_end(monkeypatch, options, dealt):
    machine = [("cpu", False), *[("cuda", True)] * 3, ("sycl", True), ("sycl", False)]
    monkeypatch.setattr(_devices, "_list_devices", lambda: machine)
    found = [_devices.with_device(options | {"devices": "all"}, turn) for turn in range(4)]
    assert [piece["devices"] for piece in found] == [[device] for device in dealt]


def test_the_callers_environment_is_left_as_it_was(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    before = dict(os.environ)
    with Cluster(workers=1) as cluster:
        assert dict(os.environ) == before
        assert list(cluster.client.run(os.getenv, "OMP_NUM_THREADS").values()) == ["1"]
    assert dict(os.environ) == before


def test_one_title_on_a_cluster_of_its_own(command, pair, tmp_path):
    flags = ["--workers", "2", "--piece_frames", "8", "--precision", "max", "-o", "log.json"]
    ended = cluster_command(tmp_path, "-r", pair[0], "-d", pair[1], *flags)
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.endswith("done, 0 of 3 pieces reused\n")
    ours, theirs = json.loads((tmp_path / "log.json").read_text()), clips.score(command, pair)
    for log in ours, theirs:  # times hold to a millisecond, and the rows have them too
        del log["exact"]["times"]
    assert ours | {"fps": 0} == theirs | {"fps": 0}


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["-r", "a"], 1, "both -r and -d"),
        (["list.csv", "-w", "64"], 1, "raw input needs"),
        (["list.csv", "-w", "64", "-h", "48", "-p", "p010", "-b", "8"], 1, "p010 has 10 bits"),
        (["list.csv", "--device", "0,x"], 1, "--device"),
        (["list.csv", "-o", "list.csv"], 2, "also an input"),
        (["absent.csv"], 2, "absent.csv"),
    ],
)
def test_the_command_refuses_before_it_starts(tmp_path, flags, status, message):
    (tmp_path / "list.csv").write_text("reference,distorted\na,b\n")
    ended = cluster_command(tmp_path, *flags)
    assert (ended.returncode, message in ended.stderr) == (status, True)
