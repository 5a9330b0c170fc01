"""What src/os/windows is for: paths, pipes, Ctrl-C, replacing logs, and starting programs."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from device import mocks

PSNR = ["-n", "--feature", "psnr", "--precision", "max", "-q"]
TARGET = ["-n", "--feature", "psnr", "--target", "psnr_y=30", "--range", "1:2"]
NAME = "видео 映像 é🎬"


def read_log(path="log.json"):
    return json.loads(Path(path).read_bytes())


@pytest.fixture
def frames(pair, fovea):
    """What Linux makes of the pair."""
    done = subprocess.run([fovea, *pair, *PSNR, "--json", "-o", "-"], capture_output=True)
    scored = json.loads(done.stdout)["frames"]
    assert len(scored) == 24
    return scored


def scores(frames):
    return [frame["metrics"] for frame in frames]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


# Paths


@pytest.mark.parametrize("program", ["fovea", "compat/libvmaf/vmaf"])
def test_unicode_paths(windows, frames, program):
    Path(NAME).mkdir()
    reference = Path("ref.y4m").rename(f"{NAME}/{NAME}.y4m")
    words = ["-r", windows.path(reference), "-d", "dis.y4m", "--json", "-o", f"{NAME}\\{NAME}.json"]
    windows.run(*words, *PSNR, program=program)
    assert scores(read_log(f"{NAME}/{NAME}.json")["frames"]) == scores(frames)


def test_logs_and_messages_are_utf8(windows, pair):
    Path("dis.y4m").rename(f"{NAME}.y4m")
    windows.run("-r", "ref.y4m", "-d", f"{NAME}.y4m", *PSNR, "-o", f"{NAME}.json")
    assert read_log(f"{NAME}.json")["run"]["distorted"]["path"] == f"{NAME}.y4m"
    assert NAME in windows.run("report", f"{NAME}.json", "--json", "-o", "-").stdout.decode()
    done = windows.run("-r", "ref.y4m", "-d", f"{NAME}.yuv", *PSNR, status=2)
    assert done.stderr.decode() == f"fovea: {NAME}.yuv: cannot open: No such file or directory\n"


def test_a_path_beyond_260_characters(windows, frames):
    folder = Path(*["f" * 100] * 3)
    folder.mkdir(parents=True)
    Path("ref.y4m").rename(folder / "ref.y4m")
    windows.run("-r", folder / "ref.y4m", "-d", "dis.y4m", *PSNR, "-o", folder / "log.json")
    assert read_log(folder / "log.json")["frames"] == frames


def test_a_model_by_drive_letter_and_by_the_environment(windows, pair, root):
    Path(NAME).mkdir()
    model = shutil.copy(root / "src/model/stand-in.json", f"{NAME}/own.json")
    words = [*pair, "--frame_cnt", 1, "-q", "-o", "log.json", "--model"]
    windows.run(*words, f"path={windows.path(model)}:name=by_path")
    score = read_log()["frames"][0]["metrics"]["by_path"]
    folders = f"C:\\none;{windows.path(NAME)}"
    windows.run(*words, "version=own:name=by_version", env={"FOVEA_MODEL_PATH": folders})
    assert read_log()["frames"][0]["metrics"]["by_version"] == score


def test_maps_go_to_a_new_folder(windows, pair):
    words = ["-r", "ref.y4m", "-d", windows.path("dis.y4m"), "--frame_cnt", 1, *PSNR]
    windows.run(*words, "--map", "psnr", "--map-dir", windows.path(f"{NAME}/maps"))
    (picture,) = Path(NAME, "maps").iterdir()
    assert picture.name == "dis.y4m.000000.squared_error.png"
    assert picture.read_bytes().startswith(b"\x89PNG\r\n\x1a\n")


def test_wildcards_are_expanded(windows, pair):
    shutil.copy("dis.y4m", f"dis {NAME}.y4m")
    windows.run("-r", "ref.y4m", "-d", "dis*.y4m", *PSNR, "-o", "log.json")
    paths = {encode["run"]["distorted"]["path"] for encode in read_log()["encodes"]}
    assert paths == {"dis.y4m", f"dis {NAME}.y4m"}


def test_the_null_device(windows, pair):
    windows.run(*pair, *PSNR, "--json", "-o", "NUL")
    assert sorted(os.listdir()) == ["dis.y4m", "ref.y4m"]


def test_a_log_may_not_be_an_input_under_another_spelling(windows, pair):
    before = Path("dis.y4m").read_bytes()
    done = windows.run(*pair, *PSNR, "--json", "-o", windows.path("DIS.Y4M"), status=1)
    assert b"overwrite" in done.stderr
    assert Path("dis.y4m").read_bytes() == before


@pytest.mark.parametrize(
    "words", [["--quiet=1"], ["--threads"], ["--thread_s", "1"], ["-x"], ["--f", "psnr"], ["-"]]
)
def test_bad_flags_get_the_same_words_as_on_linux(windows, fovea, words):
    native = subprocess.run([fovea, *words], capture_output=True)
    assert windows.run(*words, status=1).stderr == native.stderr


@pytest.mark.usefixtures("with_ffmpeg")
@pytest.mark.parametrize("name", [f"{NAME}.mkv", f"{NAME}.m3u8"])
def test_ffmpeg_reads_unicode_paths_with_a_drive(windows, frames, name):
    encode = ["ffmpeg", "-v", "error", "-i", "dis.y4m", "-c:v", "libx264", "-qp", "0"]
    subprocess.run([*encode, "-preset", "ultrafast", name], check=True)
    words = ["-r", "ref.y4m", "-d", windows.path(name), "--filter-dis", "hflip,hflip"]
    windows.run(*words, *PSNR, "-o", "log.json")
    assert scores(read_log()["frames"]) == scores(frames)


@pytest.mark.usefixtures("with_ffmpeg")
def test_a_sequence_of_pictures(windows, pair):
    Path(NAME).mkdir()
    words = ["ffmpeg", "-v", "error", "-i", "ref.y4m", "-frames:v", "3", f"{NAME}/%03d.png"]
    subprocess.run(words, check=True)
    windows.run("-r", f"{NAME}\\%03d.png", "-d", f"{NAME}/%03d.png", *PSNR, "-o", "log.json")
    assert len(read_log()["frames"]) == 3


# Pipes


def test_standard_input_and_output_are_binary(windows, frames):
    words = ["-r", "ref.y4m", "-d", "-", *PSNR, "--json", "-o", "-"]
    piped = windows.run(*words, input=Path("dis.y4m").read_bytes()).stdout
    assert json.loads(piped)["frames"] == frames
    assert b"\r" not in piped + windows.run("--help").stdout
    with Path("dis.y4m").open("rb") as file:
        assert json.loads(windows.run(*words, stdin=file).stdout)["frames"] == frames


@pytest.mark.parametrize("chunk", [4000, 1 << 22])
def test_one_program_feeds_two_named_pipes(windows, frames, chunk, tmp_path):
    """With the large chunk, all of one video comes before any of the other."""
    first, second = (rf"\\.\pipe\{os.getpid()}-{tmp_path.name}-{side}" for side in "ab")
    with windows.peer("feed", chunk, first, "dis.y4m", second, "ref.y4m"):
        windows.run("-r", second, "-d", first, *PSNR, "-o", "log.json")
    assert read_log()["frames"] == frames


def test_a_log_goes_to_a_named_pipe(windows, pair, frames):
    pipe = rf"\\.\pipe\{os.getpid()}-log"
    with windows.peer("drain", pipe, "log.json"):
        windows.run(*pair, *PSNR, "--json", "-o", pipe)
    assert read_log()["frames"] == frames


def test_a_pipe_that_stays_open_does_not_hold_the_command(windows, pair):
    words = windows.words("-r", "ref.y4m", "-d", "-", *PSNR, "--frame_cnt", 1, "--align", "index")
    with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(Path("dis.y4m").read_bytes()[:500_000])
        assert process.wait(60) == 0


def test_wine_shows_an_opencl_driver_of_linux_only_on_request(windows, monkeypatch):
    """With two pipes, `auto` looks for a GPU. tools/wine says why it must not find PoCL."""
    named = {"OCL_ICD_VENDORS": mocks.pocl()}
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    assert b"opencl" not in windows.run("--list", "devices").stdout
    assert b"opencl" in windows.run("--list", "devices", env=named).stdout


# Ctrl-C, which Wine makes of SIGINT


def test_ctrl_c_saves_the_scores_so_far(windows, frames):
    words = windows.words("-r", "ref.y4m", "-d", "-", *PSNR, "--align", "index", "-o", "log.json")
    with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(Path("dis.y4m").read_bytes()[:-1000])  # over twice what pipes hold
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0xC000013A & 0xFF  # STATUS_CONTROL_C_EXIT
    log = read_log()
    assert log["incomplete"] == "interrupted"
    assert 1 <= len(log["frames"]) < len(frames)
    assert log["frames"] == frames[: len(log["frames"])]


# Replacing a log


def test_a_log_is_replaced_in_one_step(windows, pair, frames):
    """Writing in place would show through the second name."""
    Path("log.json").write_text("old")
    os.link("log.json", "second")
    windows.run(*pair, *PSNR, "-o", "log.json")
    assert read_log()["frames"] == frames
    assert Path("second").read_text() == "old"
    assert sorted(os.listdir()) == ["dis.y4m", "log.json", "ref.y4m", "second"]


def test_a_failure_leaves_the_old_log(windows, pair):
    Path("log.json").write_text("old")
    Path("dis.y4m").write_text("YUV4MPEG2 W0\n")
    windows.run(*pair, *PSNR, "-o", "log.json", status=2)
    assert Path("log.json").read_text() == "old"
    assert sorted(os.listdir()) == ["dis.y4m", "log.json", "ref.y4m"]


def test_a_log_that_is_open_elsewhere_is_refused_before_scoring(windows, pair):
    Path("log.csv").write_text("old")
    with windows.peer("hold", "log.csv"):
        done = windows.run("-r", "ref.y4m", "-d", "missing.y4m", "-o", "log.csv", status=2)
    assert b"log.csv: cannot write the log: Another program has it open" in done.stderr
    assert Path("log.csv").read_text() == "old"


# fovea search


def search(windows, *command):
    words = ["search", "-r", windows.path("ref.y4m"), *TARGET]
    peer = windows.path(windows.build / "tests/windows/peer")
    return [*words, "--extension", "y4m", "--keep", f"{NAME}.y4m", "--", peer, *command]


def test_a_search_passes_each_word_as_it_is(windows, pair):
    odd = ["", "a b", 'say "x"', "back\\", 'b \\\\"c\\', "%PATH%", "a&b|c^", NAME]
    windows.run(*search(windows, "encode", "{input}", "{output}", "words", *odd, "{value}"))
    words = Path("words").read_text("utf-16-le").split("\0")
    assert words[0] == windows.path("ref.y4m")
    assert words[3:-2] == odd
    assert Path(f"{NAME}.y4m").read_bytes() == Path("ref.y4m").read_bytes()
    assert sorted(os.listdir()) == ["dis.y4m", "ref.y4m", "words", f"{NAME}.y4m"]


def test_a_search_starts_no_batch_file(windows, pair):
    Path("encode.bat").write_text("copy %1 %2\r\n")
    words = ["search", "-r", "ref.y4m", *TARGET, "--"]
    done = windows.run(*words, "encode.bat", "{input}", "{output}", "{value}", status=2)
    assert b"cannot start encode.bat: It is no .exe program" in done.stderr


def test_ctrl_c_ends_the_encoder_and_removes_the_trials(windows, pair):
    words = windows.words(*search(windows, "hang", "{output}", "{input}", "{value}"))
    with subprocess.Popen(words) as process:
        wait_for(lambda: list(Path().glob("fovea-*/trial.y4m")))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0xC000013A & 0xFF
    assert sorted(os.listdir()) == ["dis.y4m", "ref.y4m"]
