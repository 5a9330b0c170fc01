"""Where the vmaf command follows libvmaf's, and not fovea's."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import pytest
from clips import columns, score, write_pair


@pytest.fixture
def vmaf(layer, pair):
    def run(*flags, stderr=subprocess.PIPE):
        command = [layer / "vmaf", "-r", pair[0], "-d", pair[1], *flags]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, text=True)
        assert done.stdout == ""
        return done

    return run


def test_the_log_is_xml_whatever_its_name_and_the_last_name_wins(vmaf, fovea, pair, tmp_path):
    done = vmaf("-o", tmp_path / "first", "stray", "-o", tmp_path / "log.json")
    assert done.returncode == 0
    assert "vmaf_v0.6.1:" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["log.json"]
    frames = ElementTree.parse(tmp_path / "log.json").findall("frames/frame")
    expected = columns(score(fovea, pair))
    assert list(frames[0].attrib) == ["frameNum", *expected]
    assert [frame.get("vmaf") for frame in frames] == [f"{value:f}" for value in expected["vmaf"]]


def test_json_has_only_libvmafs_keys(vmaf, tmp_path):
    vmaf("--json", "-o", tmp_path / "log")
    log = json.loads((tmp_path / "log").read_text())
    assert list(log) == ["version", "fps", "frames", "pooled_metrics", "aggregate_metrics"]
    assert list(log["frames"][0]) == ["frameNum", "metrics"]
    assert list(log["pooled_metrics"]["vmaf"]) == ["min", "max", "mean", "harmonic_mean"]
    assert vmaf("--version").stderr == log["version"] + "\n"


def test_a_terminal_gets_the_mean(vmaf, fovea, pair):
    master, terminal = pty.openpty()
    vmaf(stderr=terminal)
    os.close(terminal)
    shown = os.read(master, 65536).decode()
    os.close(master)
    assert shown.startswith("VMAF version")
    assert f"vmaf_v0.6.1: {score(fovea, pair)['pooled_metrics']['vmaf']['mean']:f}" in shown


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--no_such_flag"], 1),
        (["--size", "96x88"], 1),
        (["--fail-under", "99"], 1),
        (["--html"], 1),
        (["-r", "/dev/null/missing.y4m"], 255),
        (["-m", "version=none"], 255),
        (["--feature", "none"], 255),
        (["-o", "/dev/null/log"], 255),
        (["--frame_skip_ref", "99"], 234),
    ],
)
def test_exit_codes(vmaf, tmp_path, flags, status):
    done = vmaf("-o", tmp_path / "log", *flags)
    assert done.returncode == status
    assert "libvmaf ERROR" in done.stderr
    assert not list(tmp_path.iterdir())


def test_nothing_is_conformed(vmaf, build_dir, tmp_path):
    for shape in ((96, 88, 8), (192, 176, 10)):
        assert vmaf("-d", write_pair(build_dir, tmp_path, *shape)[1]).returncode == 255


def test_a_cut_frame_leaves_no_log(vmaf, pair, tmp_path):
    (tmp_path / "cut.y4m").write_bytes(pair[1].read_bytes()[:-100])
    assert vmaf("-d", tmp_path / "cut.y4m", "-o", tmp_path / "log").returncode == 234
    assert not (tmp_path / "log").exists()


def test_shifted_frames_are_paired_by_index(vmaf, fovea, pair, tmp_path):
    flags = ["--frame_skip_dist", "1", "--precision", "max"]
    done = vmaf(*flags, "--json", "-o", tmp_path / "log")
    assert done.returncode == 0
    assert "libvmaf WARNING" in done.stderr
    log = json.loads((tmp_path / "log").read_text())
    assert columns(log) == columns(score(fovea, pair, *flags, "--align", "index"))
    assert vmaf(*flags, "--strict").returncode == 234
