"""The commands that the manual shows still give the output that it shows.

A `console` block of a page is a shell session, and a `pycon` block a Python one. The blocks under
one heading run in a folder of their own, which starts with the two videos of docs/first-run.md.
A command must exit with 0, unless the next is `echo $?`.

Wording must match exactly, but for what `steady` hides. So must the figures, if this machine's
FFmpeg encodes the bytes that the pages were made from; otherwise they need only be near.

FOVEA_TEST_REWRITE=1 puts the real output into the pages. Use it without `-n`.
"""

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIRST_RUN = ROOT / "docs/first-run.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REWRITE = "FOVEA_TEST_REWRITE" in os.environ

BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPTS = {"console": "$ ", "pycon": ">>> "}
NUMBER = re.compile(r"(?<![\w.])([-+]?\d+(?:\.\d+)?%?)(?!\w)")
CHECKSUM = re.compile(r"(?<=encode.mp4 whose SHA-256 starts with )\w+")
STAND_IN_BOUND = 0.0002

PYTHON_SESSION = """
import sys
names = {}
for statement in sys.argv[1:]:
    exec(compile(statement + "\\n", "<page>", "single"), names)
    print(end="\\0" "0\\0", flush=True)
"""


@dataclass
class Step:
    command: str
    output: str


def sections(page):
    """The text under each heading that has a session."""
    parts = re.split(r"^##+ (.*)\n", page.read_text(), flags=re.MULTILINE)
    named = zip(["top", *parts[1::2]], parts[::2], strict=True)
    return {heading: text for heading, text in named if BLOCK.search(text)}


def is_whole(command):
    if command.endswith("\\"):
        return False
    return subprocess.run(["bash", "-nc", command], capture_output=True).returncode == 0


def parse(language, block):
    prompt = PROMPTS[language]
    steps = []
    for text in re.split(f"^{re.escape(prompt)}", block, flags=re.MULTILINE)[1:]:
        command, _, output = text.partition("\n")
        while language == "console" and output and not is_whole(command):
            line, _, output = output.partition("\n")
            command += "\n" + line
        steps.append(Step(command, output))
    return steps


def run(language, commands, folder, environment):
    """What each command prints on both streams, and its exit status."""
    if language == "pycon":
        session = [sys.executable, "-c", PYTHON_SESSION, *commands]
    else:
        mark = "\nstatus=$?; printf '\\0%d\\0' $status; (exit $status)\n"
        session = ["bash", "-o", "pipefail", "-c", mark.join([*commands, ""])]
    printed = subprocess.run(
        session,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout.split("\0")
    assert len(printed) == 2 * len(commands) + 1, printed[-1]
    outputs = [re.sub(r".*\[stand-in\]\n", "", output) for output in printed[:-1:2]]
    return outputs, [int(status) for status in printed[1::2]]


def steady(text):
    """Hides the speed and the hardware, and the padding that depends on a figure's length."""
    text = re.sub(r"ran at [\d.]+ frames a second on .*", "ran at SPEED on HARDWARE", text)
    return re.sub(r" +", " ", text)


def figures_agree(shown, found, same_encoder):
    is_count = not re.search(r"[.%]", shown + found)
    if is_count or shown.endswith("%") != found.endswith("%"):
        return shown == found
    shown, found = shown.rstrip("%"), found.rstrip("%")
    if same_encoder:
        last_place = 10.0 ** -len(shown.partition(".")[2])  # either may be rounded the other way
        return abs(float(shown) - float(found)) <= STAND_IN_BOUND + 1.01 * last_place
    return float(found) == pytest.approx(float(shown), rel=0.05, abs=0.5)


def agrees(shown, found, same_encoder):
    texts = [steady(shown), steady(found)]
    if not same_encoder:
        # Many frames score nearly alike, so other bytes make another one the worst.
        texts = [re.sub(r"(?<=: frame )\d+|\d:\d\d:\d\d\.\d+", "WORST", text) for text in texts]
    left, right = (NUMBER.split(text) for text in texts)
    return left[::2] == right[::2] and all(
        figures_agree(*pair, same_encoder) for pair in zip(left[1::2], right[1::2], strict=True)
    )


def check(text, folder, environment, same_encoder):
    """Runs the sessions of a section. Returns its text with the real output, and what differs."""
    faults = []

    def replay(block):
        language, steps = block[1], parse(block[1], block[2])
        commands = [step.command for step in steps]
        outputs, statuses = run(language, commands, folder, environment)
        for status, output, following in zip(statuses, outputs, [*commands[1:], ""], strict=True):
            if status and following != "echo $?":
                faults.append(f"a command exits with {status}:\n{output}")
        for step, output in zip(steps, outputs, strict=True):
            if not agrees(step.output, output, same_encoder):
                faults.append(f"{step.command}\nis shown as\n{step.output}but gives\n{output}")
                step.output = output
        session = "".join(f"{PROMPTS[language]}{step.command}\n{step.output}" for step in steps)
        return f"```{language}\n{session}```"

    return BLOCK.sub(replay, text), faults


@pytest.fixture(scope="module")
def environment(build_dir):
    if not shutil.which("ffmpeg") or not (build_dir / "src/fovea-ffmpeg.so").exists():
        pytest.skip("there is no ffmpeg command, or the build has no FFmpeg plug-in")
    return os.environ | {
        "PATH": f"{build_dir}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "FOVEA_LIBRARY": str(build_dir / "src/libfovea.so"),
        "LC_ALL": "C.UTF-8",
    }


@pytest.fixture(scope="module")
def videos(environment, tmp_path_factory):
    """The folder in which the first session of the first run has made its two videos."""
    folder = tmp_path_factory.mktemp("videos")
    _, faults = check(BLOCK.search(FIRST_RUN.read_text())[0], folder, environment, True)
    assert not faults
    return folder


@pytest.fixture(scope="module")
def same_encoder(videos):
    checksum = hashlib.sha256((videos / "encode.mp4").read_bytes()).hexdigest()[:16]
    if REWRITE:
        FIRST_RUN.write_text(CHECKSUM.sub(checksum, FIRST_RUN.read_text()))
    return CHECKSUM.search(FIRST_RUN.read_text())[0] == checksum


@pytest.fixture
def folder(videos, tmp_path):
    return shutil.copytree(videos, tmp_path / "run")


def cases():
    for page in PAGES:
        for heading, text in sections(page).items():
            marks = [pytest.mark.full] if "build/ffmpeg/" in text else []
            yield pytest.param(page, text, id=f"{page.stem}: {heading}", marks=marks)


@pytest.mark.parametrize(("page", "text"), cases())
def test_a_page_shows_the_real_output(page, text, folder, environment, same_encoder, build_dir):
    if "to_pandas" in text and not importlib.util.find_spec("pandas"):
        pytest.skip("pandas is not installed")
    if "build/ffmpeg/" in text:
        subprocess.run([ROOT / "tools/ffmpeg", build_dir], check=True)
        (folder / "build").symlink_to(build_dir)
    if "-i mandelbrot" in text:  # It makes the two videos itself.
        for video in folder.iterdir():
            video.unlink()
    real, faults = check(text, folder, environment, same_encoder)
    if REWRITE:
        page.write_text(page.read_text().replace(text, real))
        faults = [fault for fault in faults if fault.startswith("a command exits")]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("harmonic_mean\n", "harmonic mean\n"),
        ("50 frames of", "49 frames of"),
        ("vmaf     93.", "vmaf     83."),
        ("Worst vmaf", "Note: one more line\nWorst vmaf"),
        ("-d encode.mp4", "-d encode.mp4 --feature psnr"),
        ("-d encode.mp4", "-d encode.mp4; false"),
        ("\n```\n", "\n$ echo $?\n3\n```\n"),
    ],
)
def test_a_wrong_page_is_caught(right, wrong, folder, environment):
    text = sections(FIRST_RUN)["Score the encode"]
    assert right in text
    assert check(text.replace(right, wrong), folder, environment, same_encoder=False)[1]


def test_figures_are_exact_where_the_encoder_is_the_same():
    assert agrees("vmaf 93.164803", "vmaf 93.164891", same_encoder=True)
    assert not agrees("vmaf 93.164803", "vmaf 93.165803", same_encoder=True)
    assert not agrees("Worst vmaf: frame 13", "Worst vmaf: frame 14", same_encoder=True)
