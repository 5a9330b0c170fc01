"""Runs libFuzzer on each parser, under ASan and UBSan, from generated seeds.

Only the parsers are compiled with clang; the rest comes from the built library. The run is short
and seeded unless FOVEA_FUZZ_SECONDS is set. A failing input is saved in the build folder.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from clips import registry
from model.kit import collection, made_up, svm_text

COMPILER = "clang-19"
RUNS = 8_000
LOG_READER = "columns entry first_release logs rows run stream values"
SOURCES = {
    "y4m": [f"src/input/{name}.c" for name in ("pipes", "planar", "stream", "y4m")],
    "model": [f"src/model/{name}.c" for name in ("member", "parse", "predict", "svm")]
    + ["src/util/json.c"],
    "log": [
        *(f"src/report/log/{name}.c" for name in LOG_READER.split()),
        *(f"src/scores/{name}.c" for name in ("baseline", "curve", "ladders", "mixing")),
    ],
    "options": [
        *(f"cli/{name}.c" for name in ("flags", "value")),
        "src/request/strings.c",
        "src/scores/criteria.c",
        *(
            f"cli/flags_{group}.c"
            for group in ("hardware", "input", "judge", "map", "output", "score")
        ),
        "src/engine/request.c",
        "src/metrics/option.c",
    ],
}


def y4m_seeds(build_dir):
    for tag, size in {"420jpeg": 17, "422p10": 42, "444p16": 54, "mono": 9}.items():
        frame = bytes(range(size))
        yield f"YUV4MPEG2 W3 H3 F30000:1001 Ip A1:1 C{tag}\n".encode() + (b"FRAME\n" + frame) * 2
    yield b"\xef\xbb\xbfYUV4MPEG2 It H2 W2 XCOLORRANGE=FULL XYSCSS=420JPEG\r\nFRAME Ib\r\n123456\n"


def model_seeds(build_dir):
    transform = {"p0": 1, "p1": 2, "p2": -0.1, "knots": [[0, 0], [50, 60]], "out_lte_in": "true"}
    for model in (
        made_up(score_clip=[0, 100], score_transform=transform, chroma_correction_parameter=120),
        made_up(feature_opts_dicts=[{"a": 0.5}, {"b": True}, {"c": "d"}], norm_type="none"),
        made_up(model=svm_text(kernel_type="polynomial", degree=3, coef0=1)),
        collection(3),
    ):
        yield json.dumps(model).encode()


def options_seeds(build_dir):
    yield b"-w\n64\n-h\n0x30\n-p\n420\n-b\n10\n--threads\n2\n--subsample\n3\n--json\n-o\nlog"
    yield b"--model\nversion=vmaf_v0.6.1:name=a:disable_clip:vif.vif_enhn_gain_limit=1"
    yield b"--model\npath=C\\:/a=b.json\n--aom_ctc\nv6.0\n--nflx_ctc\nv1.0"
    usage = subprocess.check_output([build_dir / "fovea", "--help"], text=True)
    for flag in sorted(set(re.findall(r"--[a-z][\w-]+", usage))):
        yield f"{flag}\n1".encode()
    for name, metric in registry(build_dir).items():
        for sample in metric["samples"]:
            yield f"--feature\n{name}={sample}\n--feature\n{name}".encode()


def log_seeds(build_dir):
    """The first release's logs, and what this one makes of them."""
    for path in sorted(Path(__file__).parent.parent.glob("release/*/commands/*.json")):
        written = subprocess.check_output([build_dir / "fovea", "report", path, "--json", "-q"])
        for text in path.read_bytes(), written:
            yield json.dumps(shortened(json.loads(text)), separators=(",", ":")).encode()
    yield b'{"frames": [{"frameNum": 0, "metrics": {"vmaf": 1, "psnr_y": null}}]}'


def shortened(value):
    """Keeps a few scores and entries, so that a seed fits in the fuzzer's length."""
    if isinstance(value, list):
        return [shortened(item) for item in value[:2]]
    if isinstance(value, dict):
        kept = [key for key in value if not re.match("integer_(adm|vif)|psnr_c|worst", key)]
        return {key: shortened(value[key]) for key in kept}
    return value


SEEDS = {"log": log_seeds, "y4m": y4m_seeds, "model": model_seeds, "options": options_seeds}


def compile_fuzzer(root, build_dir, name, program):
    flags = ["-O1", "-g", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-fno-sanitize-recover=all"]
    flags += ["-fsanitize=fuzzer,address,undefined", "-Iinclude", "-Isrc"]
    flags += [f"-I{build_dir}", f"-I{build_dir}/src"]
    libraries = [build_dir / "src/libfovea.a", "-ljansson"]
    sources = [f"tests/fuzz/{name}.c", *SOURCES[name]]
    subprocess.run([COMPILER, *flags, *sources, *libraries, "-o", program], cwd=root, check=True)


@pytest.mark.parametrize("name", SOURCES)
def test_fuzz(root, build_dir, tmp_path, name):
    if not shutil.which(COMPILER):
        pytest.skip(f"libFuzzer needs {COMPILER}")
    program, corpus = tmp_path / "fuzzer", tmp_path / "corpus"
    compile_fuzzer(root, build_dir, name, program)
    corpus.mkdir()
    for index, seed in enumerate(SEEDS[name](build_dir)):
        (corpus / str(index)).write_bytes(seed)

    seconds = os.environ.get("FOVEA_FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS}"]
    limits = ["-max_len=4096", "-timeout=20", "-malloc_limit_mb=256"]
    command = [program, *length, *limits, f"-artifact_prefix={build_dir}/fuzz-{name}-", corpus]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]
    found = dict(re.findall(r"(INITED|DONE) +cov: (\d+)", done.stderr))
    assert int(found["DONE"]) > int(found["INITED"]), "the fuzzer does not see the parser"
    print(f"\n{name}: {found['DONE']} edges;", done.stderr.splitlines()[-1])
