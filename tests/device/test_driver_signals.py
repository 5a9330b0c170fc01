"""A GPU's driver that starts leaves the command its signals."""

import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import clips
import pytest

from device import mocks


@pytest.fixture(params=["listing-takes-signals", "opening-takes-signals", "pocl"])
def driver(request, build_dir, tmp_path):
    """The environment in which that driver is found."""
    if request.param != "pocl":
        return mocks.environment(build_dir, "opencl", tmp_path) | {"MOCK_OPENCL": request.param}
    mocks.need_backend(build_dir, "opencl")
    return os.environ | {"OCL_ICD_VENDORS": mocks.pocl()}


@contextmanager
def scoring(build, folder, env):
    """Runs under nohup. In the block, `auto` has tried the drivers, and a frame is still due."""
    ref, dis = clips.write_pair(build, folder, 96, 64, frames=60)
    script = 'exec nohup "$0" -r <(cat "$1") -d - -n --feature motion --align index "${@:2}"'
    flags = ["--verbose", *mocks.forbid_all_but("opencl")]
    words = ["bash", "-c", script, build / "fovea", ref, *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(words, env=env, bufsize=0, **pipes) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            process.stdin.write(dis.read_bytes()[:-1000])
            assert any(re.search(rb"auto (chose|stays)", line) for line in process.stdout)
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def signals(process, kind):
    """The signals that the process ignores (SigIgn) or catches (SigCgt)."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    mask = int(dict(line.split(":", 1) for line in lines)[kind], 16)
    return {number for number in signal.Signals if mask >> (number - 1) & 1}


def test_the_signals_stay_as_they_were(driver, build_dir, tmp_path):
    with scoring(build_dir, tmp_path, driver) as process:
        assert "libOpenCL" in Path(f"/proc/{process.pid}/maps").read_text()
        assert signals(process, "SigIgn") >= {signal.SIGHUP, signal.SIGPIPE, signal.SIGXFSZ}
        assert not signals(process, "SigCgt") & {signal.SIGQUIT, signal.SIGUSR1}
        for _ in range(20):
            os.kill(process.pid, signal.SIGHUP)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
