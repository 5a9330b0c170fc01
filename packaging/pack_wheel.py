"""Pack the Python package of a release build as a manylinux wheel.

pip would compile Fovea a second time, and tie the wheel to one version of Python. The package
reaches its library through ctypes, so one wheel serves them all.
"""

import argparse
import configparser
import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from pyproject_metadata import StandardMetadata

ROOT = Path(__file__).resolve().parent.parent
# The version of glibc is that of release_sysroot in tools/toolchain.
OLDEST_GLIBC = (2, 28)
PLATFORM = "manylinux_{}_{}_x86_64".format(*OLDEST_GLIBC)


def write_metadata(site: Path, licences: Path, version: str) -> str:
    """Returns the start of the wheel's name."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    settings["project"] |= {"version": version, "dynamic": []}
    metadata = StandardMetadata.from_pyproject(settings, ROOT)
    stem = f"{metadata.name.replace('-', '_')}-{metadata.version}"

    info = site / f"{stem}.dist-info"
    shutil.copytree(licences, info / "licenses")
    (info / "METADATA").write_bytes(bytes(metadata.as_rfc822()))
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: fovea\nRoot-Is-Purelib: false\nTag: py3-none-{PLATFORM}\n"
    )
    entry_points = configparser.ConfigParser()
    entry_points["console_scripts"] = metadata.scripts
    with (info / "entry_points.txt").open("w") as file:
        entry_points.write(file)
    return stem


def audit(wheel: Path) -> None:
    command = [sys.executable, "-m", "auditwheel", "show", "--json", str(wheel)]
    verdict = json.loads(subprocess.check_output(command))["overall_tag"]
    kind, *numbers = verdict.split("_")[:3]
    if kind != "manylinux" or tuple(map(int, numbers)) > OLDEST_GLIBC:
        wheel.unlink()
        sys.exit(f"pack_wheel: auditwheel finds that the wheel is {verdict}, not {PLATFORM}")
    print(f"auditwheel: {wheel.name} is consistent with {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the installed package, with its native files")
    parser.add_argument("licences", type=Path)
    parser.add_argument("version")
    parser.add_argument("output", type=Path, help="a folder")
    args = parser.parse_args()

    stem = write_metadata(args.site, args.licences, args.version)
    command = [sys.executable, "-m", "wheel", "pack", args.site, "--dest-dir", args.output]
    subprocess.run(command, check=True)
    audit(args.output / f"{stem}-py3-none-{PLATFORM}.whl")


if __name__ == "__main__":
    main()
