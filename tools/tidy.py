#!/usr/bin/env python3
"""Run clang-tidy on every C file of the project that one of the given build folders compiles."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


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


def is_clean(source: Path, build: str) -> bool:
    command = ["clang-tidy-19", "--quiet", "-p", build, "--extra-arg=-Wno-error", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    builds = compiled(sys.argv[1:])
    sources = sorted(tracked() & builds.keys())
    for source in sorted(tracked() - builds.keys()):
        print(f"tidy: no build here compiles {os.path.relpath(source)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(is_clean, sources, [builds[source] for source in sources]))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
