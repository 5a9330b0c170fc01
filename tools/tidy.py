#!/usr/bin/env python3
"""Run clang-tidy on every C file of the project that one of the given build folders compiles."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyser's budget for each function. Its default, 225,000, takes more time than CI has.
NODES = 225_000 if "FOVEA_TEST_FULL" in os.environ else 50_000
BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={NODES}"]
# Asserts tell the analyser of the contracts between functions.
ASSERTS = ["-UNDEBUG"]


def tracked() -> set[Path]:
    names = subprocess.check_output(["git", "ls-files", "*.c"], text=True).splitlines()
    return {Path(name).resolve() for name in names}


def compiled(builds: list[str]) -> dict[Path, str]:
    """For each source, the first build folder that has it."""
    found: dict[Path, str] = {}
    for build in sorted(builds, key=len):
        database = Path(build, "compile_commands.json")
        for entry in json.loads(database.read_text()) if database.exists() else []:
            found.setdefault(Path(entry["directory"], entry["file"]).resolve(), build)
    return found


def is_clean(source: Path, build: str, flags: list[str]) -> bool:
    command = ["clang-tidy-19", "--quiet", "-p", build, "--extra-arg=-Wno-error", str(source)]
    command += [f"--extra-arg={flag}" for flag in BUDGET + ASSERTS + flags]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def compiled_by_tests() -> dict[Path, list[str]]:
    """Sources that no build has, with the flags they need beyond those of their neighbours."""
    found: dict[Path, list[str]] = {path: [] for path in Path("tests/fuzz").resolve().glob("*.c")}
    found[Path("tests/device/opencl_declarations.c").resolve()] = []
    rocm = subprocess.check_output(["tools/toolchain", "--path", "rocm_headers"], text=True).strip()
    if rocm:
        source = Path("tests/device/rocm_declarations.c").resolve()
        found[source] = [f"-isystem{rocm}/bookworm/usr/include"]
    return found


def main() -> int:
    flags = compiled_by_tests()
    builds = dict.fromkeys(flags, min(sys.argv[1:], key=len)) | compiled(sys.argv[1:])
    sources = sorted(tracked() & builds.keys())
    for source in sorted(tracked() - builds.keys()):
        print(f"tidy: no build here compiles {os.path.relpath(source)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda s: is_clean(s, builds[s], flags.get(s, [])), sources))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
